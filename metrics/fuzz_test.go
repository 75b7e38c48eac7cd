package metrics

import (
	"slices"
	"testing"
)

func FuzzParseSpec(f *testing.F) {
	for _, seed := range []string{"ie.%mpisend", "a%all:name", "default,e!mpitime", "aei+any", "e.!x", ":"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		spec, err := ParseSpec(text, Every())
		if err != nil {
			return
		}
		for at, c := range spec {
			if spec.Index(c) != at {
				t.Errorf("%q has %v twice", text, c)
			}
		}
		if again, err := ParseSpec(spec.String(), Every()); err != nil || !slices.Equal(again, spec) {
			t.Errorf("%q gives %v, which reads back as %v, %v", text, spec, again, err)
		}
	})
}
