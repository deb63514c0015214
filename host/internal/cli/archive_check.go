package cli

import (
	"fmt"
	"io"

	"github.com/google/uuid"

	"github.com/heartland-sim/heartland/host/internal/survey"
	"github.com/heartland-sim/heartland/host/internal/terminal"
)

type checkReport survey.Findings

func checkArchive(read archiveReader, files []string) (report, error) {
	result, err := survey.Check(read, files[0])
	return (*checkReport)(result), err
}

func (r *checkReport) failure() error { return foundAny(len(r.Problems), "problem") }

func (r *checkReport) writeText(out io.Writer) {
	for _, f := range r.Problems {
		writeFinding(out, f, "")
	}
	for _, f := range r.Notes {
		writeFinding(out, f, "note: ")
	}
	fmt.Fprintf(out, "%s, %s\n", countOf(len(r.Problems), "problem"), countOf(len(r.Notes), "note"))
}

func writeFinding(out io.Writer, f survey.Finding, prefix string) {
	const shown = 5
	subject := f.Kind
	if f.ID != uuid.Nil {
		subject += " " + f.ID.String()
	}
	fmt.Fprintf(out, "%s%s: %s\n", prefix, subject, terminal.Text(f.Detail))
	for _, object := range f.Objects[:min(len(f.Objects), shown)] {
		fmt.Fprintf(out, "    %s %s\n", object.ID, terminal.Text(object.Name))
	}
	if len(f.Objects) > shown {
		fmt.Fprintf(out, "    and %d more; --json lists all\n", len(f.Objects)-shown)
	}
}
