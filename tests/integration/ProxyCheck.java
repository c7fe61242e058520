import java.math.BigDecimal;
import java.sql.*;
import java.time.*;
import java.util.*;

/** Uses the proxy through PostgreSQL's JDBC driver, and prints a line "NAME: RESULT" for each thing it tries. */
public class ProxyCheck {
    static void print(String name, ResultSet rows, String... columns) throws SQLException {
        StringJoiner all = new StringJoiner("; ");
        while (rows.next()) {
            StringJoiner row = new StringJoiner(" ");
            for (String column : columns)
                row.add(String.valueOf(rows.getObject(column)));
            all.add(row.toString());
        }
        System.out.println(name + ": " + all);
    }

    static void describe(DatabaseMetaData meta) throws SQLException {
        System.out.println("version: " + meta.getDatabaseMajorVersion() + " " + meta.getMaxColumnNameLength()
                + " " + meta.getSQLKeywords().contains("pragma"));
        print("schemas", meta.getSchemas(), "TABLE_SCHEM");
        print("tables", meta.getTables(null, "public", "%", new String[] {"TABLE", "VIEW"}), "TABLE_NAME",
                "TABLE_TYPE");
        print("columns", meta.getColumns(null, null, "Visit\\_log", "%"), "COLUMN_NAME", "TYPE_NAME",
                "IS_NULLABLE", "COLUMN_DEF");
        print("keys", meta.getPrimaryKeys(null, "public", "Visit_log"), "COLUMN_NAME", "KEY_SEQ");
        print("imported", meta.getImportedKeys(null, null, "Visit_log"), "FKCOLUMN_NAME", "PKTABLE_NAME",
                "PKCOLUMN_NAME", "DELETE_RULE");
        print("exported", meta.getExportedKeys(null, null, "patient"), "FKTABLE_NAME");
        print("indexes", meta.getIndexInfo(null, null, "patient", false, true), "INDEX_NAME", "COLUMN_NAME",
                "NON_UNIQUE");
        print("unique", meta.getIndexInfo(null, null, "patient", true, true), "INDEX_NAME");
    }

    /** From the fifth run on, the driver names the statement, takes binary and asks for no description. */
    static void roundTrip(Connection connection) throws SQLException {
        connection.createStatement().execute("CREATE TEMP TABLE kinds(i INT, f REAL, n NUMERIC, b BOOL, t TEXT, "
                + "y BLOB, d DATE, s TIMESTAMP, u UUID)");
        PreparedStatement insert = connection.prepareStatement("INSERT INTO kinds VALUES (?,?,?,?,?,?,?,?,?)");
        insert.setLong(1, Long.MIN_VALUE);
        insert.setDouble(2, 0.1 + 0.2);
        insert.setBigDecimal(3, new BigDecimal("-12345.678"));
        insert.setBoolean(4, true);
        insert.setString(5, "2024-02-29 +01");
        insert.setBytes(6, new byte[] {0, -1});
        insert.setDate(7, java.sql.Date.valueOf("2024-02-29"));
        insert.setTimestamp(8, Timestamp.valueOf("2024-02-29 23:59:58.25"));
        insert.setObject(9, new UUID(1, 10));
        insert.executeUpdate();

        PreparedStatement select = connection.prepareStatement("SELECT *, i / 2 FROM kinds WHERE d = ? AND b = ?");
        Set<String> seen = new TreeSet<>();
        for (int run = 0; run < 8; run++) {
            select.setObject(1, LocalDate.of(2024, 2, 29));
            select.setBoolean(2, true);
            ResultSet row = select.executeQuery();
            row.next();
            seen.add(List.of(row.getObject(1), row.getObject(2), row.getObject(3), row.getObject(4),
                    row.getObject(5), Arrays.toString(row.getBytes(6)), row.getObject(7), row.getObject(8),
                    row.getObject(9), row.getLong(10), row.getMetaData().getColumnTypeName(2)).toString());
        }
        System.out.println("values: " + String.join(" OR ", seen));
    }

    static void transact(Connection connection) throws SQLException {
        Statement statement = connection.createStatement();
        statement.execute("CREATE TEMP TABLE counted(id INTEGER PRIMARY KEY)");
        connection.setTransactionIsolation(Connection.TRANSACTION_READ_COMMITTED);
        connection.setAutoCommit(false);
        PreparedStatement insert = connection.prepareStatement("INSERT INTO counted VALUES (?)");
        for (int id = 1; id <= 300; id++) {
            insert.setInt(1, id);
            insert.addBatch();
        }
        System.out.println("batch: " + Arrays.stream(insert.executeBatch()).sum());
        Savepoint savepoint = connection.setSavepoint();
        try {
            insert.executeUpdate();
        } catch (SQLException failure) {
            System.out.println("duplicate: " + failure.getSQLState());
            connection.rollback(savepoint);
        }
        statement.executeUpdate("INSERT INTO counted VALUES (NULL)", Statement.RETURN_GENERATED_KEYS);
        print("generated", statement.getGeneratedKeys(), "id");
        connection.commit();

        statement.setFetchSize(7);
        int sum = 0;
        for (ResultSet rows = statement.executeQuery("SELECT id FROM counted"); rows.next();)
            sum += rows.getInt(1);
        System.out.println("fetched: " + sum);
        statement.setQueryTimeout(1);
        try {
            statement.executeQuery("SELECT count(*) FROM generate_series(1, 1 << 62)");
        } catch (SQLException failure) {
            System.out.println("timeout: " + failure.getSQLState());
            connection.rollback();
        }
    }

    public static void main(String[] arguments) throws SQLException {
        try (Connection connection = DriverManager.getConnection(arguments[0], "anyone", System.getenv("PGPASSWORD"))) {
            describe(connection.getMetaData());
            roundTrip(connection);
            transact(connection);
            print("qualified", connection.createStatement().executeQuery(
                    "SELECT \"public\".\"patient\".\"name\" FROM \"public\".\"patient\" LIMIT 1"), "name");
            System.out.println("session: " + connection.getSchema() + " " + connection.isValid(60));
        }
    }
}
