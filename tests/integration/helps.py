"""What the program says of itself. Its help is printed from the tables that dispatch and parse."""

import re
from functools import cache

from support import ok


@cache
def help_of(*command):
    return ok("help", *command)


def commands():
    return re.findall(r"^  sqlshield ([a-z]+)", help_of(), re.M)


def operations(command):
    return re.findall(rf"^sqlshield {command} ([a-z]+)", help_of(command), re.M)


def listed_flags(text):
    return set(re.findall(r"^  (-\S+)", text, re.M))


def listed_words(text):
    return set(re.findall(r"^  ([a-z]\w*)", text, re.M))
