package junit

import "strings"

// placeholders gives the environment variable that holds each placeholder's value.
var placeholders = map[string]string{
	"{test}":  "GUARDPROBE_TEST",
	"{file}":  "GUARDPROBE_FILE",
	"{junit}": "GUARDPROBE_JUNIT",
}

// script replaces each placeholder with its variable, quoted to suit the quotes that it stands in.
// The values stay out of the script, so the shell never reads one as code.
func script(command string) string {
	var out strings.Builder
	var quote byte
	for i := 0; i < len(command); {
		rest, n := command[i:], 1
		name := rest[:strings.IndexByte(rest, '}')+1]
		switch c := rest[0]; {
		case placeholders[name] != "":
			out.WriteString(reference(placeholders[name], quote))
			i += len(name)
			continue
		case quote != '\'' && (c == '\\' || strings.HasPrefix(rest, "${")):
			n = min(2, len(rest))
		case quote == 0 && c == '#' && (i == 0 || strings.ContainsRune(" \t\n;", rune(command[i-1]))):
			comment, _, _ := strings.Cut(rest, "\n")
			n = len(comment)
		case quote == 0 && (c == '\'' || c == '"'):
			quote = c
		case c == quote:
			quote = 0
		}
		out.WriteString(rest[:n])
		i += n
	}
	return out.String()
}

func reference(variable string, quote byte) string {
	switch quote {
	case '"':
		return "${" + variable + "}"
	case '\'':
		return `'"${` + variable + `}"'`
	}
	return `"${` + variable + `}"`
}
