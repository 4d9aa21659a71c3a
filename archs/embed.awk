# Turns the .cfg files that it is given into the C table that archs/catalog.h declares.
function end_file() {
    if (is_open)
        printf "     , %s},\n", is_card ? "true" : "false"
}

BEGIN { print "#include \"archs/catalog.h\"\n\nconst struct builtin_config builtin_configs[] = {" }

FNR == 1 {
    end_file()
    name = FILENAME
    gsub(/^.*\/|\.cfg$/, "", name)
    printf "    {\"%s\",\n", name
    is_open = 1
    is_card = 0
}

/^name *=/ { is_card = 1 }

{
    gsub(/[\\"?]/, "\\\\&")
    printf "     \"%s\\n\"\n", $0
}

END {
    end_file()
    print "};\nconst size_t builtin_config_count = sizeof builtin_configs / sizeof *builtin_configs;"
}
