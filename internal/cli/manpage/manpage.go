// Package manpage writes manual pages in roff.
package manpage

import (
	"fmt"
	"io"
	"strings"

	"github.com/waitall/waitall/internal/base/version"
)

// Page describes a command. All its text is plain.
type Page struct {
	Name, Summary string
	Synopsis      []string
	Sections      []Section
}

// Section is a paragraph, a list, or one followed by the other.
type Section struct {
	Title, Text string
	Entries     []Entry
}

// Entry explains a term, such as an option.
type Entry struct{ Term, Text string }

// Roff would otherwise print hyphens and quotes that cannot be pasted into a shell.
var escaper = strings.NewReplacer(`\`, `\e`, "-", `\-`, "'", `\(aq`, "`", `\(ga`, `"`, `\(dq`, "~", `\(ti`, "^", `\(ha`, "\n", " ")

// line returns text as one line that roff cannot take for a request.
func line(text string) string { return `\&` + escaper.Replace(text) }

// Write writes the page, for section 1 of the manual.
func (p Page) Write(w io.Writer) error {
	var roff strings.Builder
	fmt.Fprintf(&roff, ".TH %s 1 \"\" \"Waitall %s\" \"Waitall Manual\"\n", strings.ToUpper(p.Name), escaper.Replace(version.String()))
	fmt.Fprintf(&roff, ".nh\n.ad l\n.SH NAME\n%s \\- %s\n.SH SYNOPSIS\n", p.Name, escaper.Replace(p.Summary))
	for _, form := range p.Synopsis {
		fmt.Fprintf(&roff, "\\fB%s\\fR%s\n.br\n", p.Name, line(strings.TrimPrefix(form, p.Name)))
	}
	for _, section := range p.Sections {
		fmt.Fprintf(&roff, ".SH %s\n", strings.ToUpper(section.Title))
		if section.Text != "" {
			fmt.Fprintln(&roff, line(section.Text))
		}
		for _, entry := range section.Entries {
			fmt.Fprintf(&roff, ".TP\n\\fB%s\\fR\n%s\n", line(entry.Term), line(entry.Text))
		}
	}
	_, err := io.WriteString(w, roff.String())
	return err
}

// SeeAlso is the last section of a page, which names the other command.
func SeeAlso(other string) Section {
	return Section{Title: "See also", Text: other + "(1). The full manual is README.md and docs/, installed in share/doc/waitall."}
}
