# Compiles the reports' style sheet into the program.
PAGE_STYLE_SOURCE := $(BUILD)/generated/page_style.c
CLI_SOURCES += $(PAGE_STYLE_SOURCE)

$(PAGE_STYLE_SOURCE): cli/html/style.css
	@mkdir -p $(@D)
	{ echo 'const char page_style[] ='; sed 's/[\\"?]/\\&/g; s/.*/"&\\n"/' $<; echo ';'; } > $@
