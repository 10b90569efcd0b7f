package tosca

import (
	"bytes"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode/utf8"
)

// syntaxProblem words the YAML parser's error for people, and finds its place.
// The parser gives no column, and often the line on which the enclosing map
// began, or none.
func syntaxProblem(source []byte, err error) Problem {
	source, _ = forParser(source)
	lines := bytes.SplitAfter(bytes.TrimPrefix(source, []byte("\uFEFF")), []byte("\n"))
	message, line := strings.TrimPrefix(err.Error(), "yaml: "), 0
	if rest, ok := strings.CutPrefix(message, "line "); ok {
		number, cause, _ := strings.Cut(rest, ": ")
		line, _ = strconv.Atoi(number)
		message = cause
	}
	has := func(part string) bool { return strings.Contains(err.Error(), part) }
	mark := "" // the text to point at, if not the line's first
	switch {
	case has("expected ',' or"):
		line++
		message = "a list or map in brackets is not closed, or lacks a comma"
	case has("unexpected end of stream"):
		message = "a quoted text is not closed"
	case has("unknown anchor"):
		mark = "*" + strings.TrimSuffix(strings.TrimPrefix(message, "unknown anchor '"), "' referenced")
		// It is not named, as it may be a password that happens to start with a star.
		line, message = failingLine(lines, err), "this alias has no anchor before it; if it is text that starts with *, put it in quotes"
	case has("UTF-8") || has("control characters"):
		line, message = failingLine(lines, err), "this is not UTF-8 text, or has a control character in it; save the file as UTF-8"
	case has("exceeded max depth"):
		return Problem{Severity: Error, Code: CodeLimit, Line: max(line, 1), Column: 1,
			Message: fmt.Sprintf("maps and lists are nested deeper than the limit of %d levels", MaxNesting)}
	case has("expected key") || has("'-' indicator"):
		line, message = failingLine(lines, err), "this line does not fit the lines above it; check its indentation and quotes"
	case has("mapping values are not allowed"):
		line, message = failingLine(lines, err), `a key cannot start here; check the indentation, and quote text that has ": " in it`
	case has("unknown escape"):
		line, message = failingLine(lines, err), `in double quotes, a backslash starts an escape; write "\\" for one, or use single quotes`
	case has("expected ':'"):
		message = `a key needs ": " after it`
	case has("tab character") || has("cannot start any token"):
		line, message = failingLine(lines, err), "a value cannot start with this character; put it in quotes"
	default:
		message = "this is not YAML: " + message
	}
	line = min(max(line, 1), len(lines))
	if p, found := pastingProblem(lines[:line]); found {
		return p
	}
	text := string(lines[line-1])
	at := len(text) - len(strings.TrimLeft(text, " \t"))
	if tab := strings.IndexByte(text[:at], '\t'); tab >= 0 && !has("escape") {
		at, message = tab, "this line is indented with a tab; YAML allows only spaces"
	} else if i := strings.Index(text, mark); mark != "" && i >= 0 {
		at = i
	}
	return Problem{Severity: Error, Code: CodeSyntax, Line: line, Column: utf8.RuneCountInString(text[:at]) + 1, Message: message}
}

// pastingProblem finds, in the lines up to an error, what comes along when
// text is copied from a web page, and is hard to see.
func pastingProblem(lines [][]byte) (Problem, bool) {
	for i := max(len(lines)-3, 0); i < len(lines); i++ {
		text := string(lines[i])
		p := Problem{Severity: Error, Code: CodeSyntax, Line: i + 1, Column: 1}
		before, _, found := strings.Cut(text, "\u00a0")
		switch {
		case strings.HasPrefix(text, "```"):
			p.Message = "this line is Markdown, not YAML; take it out"
		case found && (strings.HasSuffix(before, ":") || strings.Trim(before, " -") == ""):
			p.Column += utf8.RuneCountInString(before)
			p.Message = "this is a no-break space, which YAML does not take for a space; type it again"
		default:
			continue
		}
		return p, true
	}
	return Problem{}, false
}

// failingLine returns the first line with which the file gives this error.
// The parser reads a little ahead, so that is at, or just before, the last
// line that it asked for.
func failingLine(lines [][]byte, want error) int {
	fails := func(n int) (read int, same bool) {
		r := &lineReader{lines: lines[:n]}
		_, err := decodeAll(r)
		return r.read, err != nil && err.Error() == want.Error()
	}
	line, _ := fails(len(lines))
	for tries := 0; line > 1 && tries < 4; line-- {
		if text := bytes.TrimSpace(lines[line-1]); len(text) == 0 || text[0] == '#' {
			continue
		}
		if _, same := fails(line - 1); !same {
			break
		}
		tries++
	}
	return line
}

// A lineReader hands out at most one line a call.
type lineReader struct {
	lines [][]byte
	read  int
	rest  []byte
}

func (r *lineReader) Read(p []byte) (int, error) {
	for len(r.rest) == 0 {
		if r.read == len(r.lines) {
			return 0, io.EOF
		}
		r.rest = r.lines[r.read]
		r.read++
	}
	n := copy(p, r.rest)
	r.rest = r.rest[n:]
	return n, nil
}
