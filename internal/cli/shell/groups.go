package shell

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

func isLineEnd(r rune) bool { return r == '\n' || r == '\r' }

// expandGroups replaces each group file, as collect -g writes them, by the experiments that it lists.
func expandGroups(paths []string) ([]string, error) {
	var expanded []string
	for _, path := range paths {
		if !strings.EqualFold(filepath.Ext(path), ".erg") {
			expanded = append(expanded, path)
			continue
		}
		text, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		before := len(expanded)
		for line := range strings.FieldsFuncSeq(strings.TrimPrefix(string(text), "\uFEFF"), isLineEnd) {
			member := strings.TrimSpace(line)
			if member == "" || member[0] == '#' {
				continue
			}
			if !filepath.IsAbs(member) {
				member = filepath.Join(filepath.Dir(path), member)
			}
			expanded = append(expanded, member)
		}
		if len(expanded) == before {
			return nil, fmt.Errorf("the group %s lists no experiment", path)
		}
	}
	return expanded, nil
}
