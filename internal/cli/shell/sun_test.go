package shell

import "testing"

func TestNoCommandOfOursIsListedAsLacking(t *testing.T) {
	for _, name := range sunCommands {
		if c, err := lookup(name); err == nil {
			t.Errorf("%s is listed as lacking, and runs %s", name, c.name)
		}
	}
}
