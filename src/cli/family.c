#include "cli/family.h"

#include <string.h>

#include "text/words.h"

void family_usage(const struct family *family, FILE *out)
{
    bool takes_login = false;

    fprintf(out, "Usage: sqlshield %s OPERATION ...\n", family->name);
    for (size_t i = 0; i < family->count; i++) {
        const struct syntax *syntax = &family->members[i].operation->syntax;

        fprintf(out, "\nsqlshield %s\n%s", syntax->synopsis, syntax->description);
        print_own_flags(out, syntax);
        takes_login |= syntax->takes_login;
    }
    if (family->flags_heading) {
        fprintf(out, "\n%s\n", family->flags_heading);
        print_key_flags(out, OWNER_KEY_FLAGS);
    }
    if (!takes_login)
        return;
    fputs("\nOptions for a URL:\n", out);
    print_login_flags(out);
}

int family_main(const struct family *family, int argc, char **argv)
{
    if (argc == 1)
        return report_misuse(&family->syntax, "name an operation");
    for (size_t i = 0; i < family->count; i++)
        if (strcmp(argv[1], family->members[i].name) == 0)
            return run_operation(family->members[i].operation, argv + 1);
    if (!is_option(argv[1], "help"))
        return report_misuse(&family->syntax, "'%s' is not an operation on %s", argv[1], family->topic);
    family_usage(family, stdout);
    return 0;
}
