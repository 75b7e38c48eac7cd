package findings

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/waitall/waitall/experiment"
	"github.com/waitall/waitall/internal/base/words"
	"github.com/waitall/waitall/internal/binary/symbolize"
)

const howToGetNames = "build that with -g and do not strip it, or install its debug symbols."

// short spells a function so that a sentence can hold it.
func (c *code) short(function string) string {
	const long, longest = 48, 100
	if len(function) > long && !c.view.Mangled {
		function = symbolize.ShortName(function)
	}
	return words.Shorten(function, longest)
}

func (c *code) place(f *experiment.Frame) string {
	return words.Place(c.short(f.Function), f.File, f.Line)
}

func (x *examination) nameOf(s subject) string { return cmp.Or(x.short(s.Name()), "unidentified code") }

// placeOf is nameOf with the line at which most of the fault lies.
func (x *examination) placeOf(s subject) string {
	places := tally[string]{}
	for stack, length := range s.fault {
		for l := range x.walk(stack) {
			if l.function == s.function {
				places[x.place(l.frame)] += length
			}
		}
	}
	return cmp.Or(places.heaviest(), x.nameOf(s))
}

// hotSpot follows the fault down from its subject, for as long as one callee holds most of it.
func (x *examination) hotSpot(s subject) string {
	const mostNamed = 3
	held, last, whole := x.inclusive(s.fault), s.function, s.fault.sum()
	var path []string
	var chain []*link
	for _, stack := range s.fault.ranked() {
		var own []*link
		for l := range x.walk(stack) {
			if l.function == s.function {
				break
			} else if 2*held[l.function] > float64(whole) && l.owner != unnamed {
				own = append(own, l)
			}
		}
		if len(own) > len(chain) {
			chain = own
		}
	}
	for _, l := range slices.Backward(chain) {
		path, last = append(path, x.short(l.name)), l.function
	}
	entries, stripped := tally[string]{}, tally[string]{}
	for stack, length := range s.fault {
		entry, l := x.entries[stack], x.paths[stack]
		if stack == 0 {
			continue
		} else if entry == nil {
			entry = &x.Leaf(stack)[0]
		}
		name, object := x.short(entry.Function), filepath.Base(entry.Object)
		if strings.HasPrefix(name, unnamedPrefix) {
			// A library's insides need no names if the subject is its caller.
			if name = object; !systemObject.MatchString(object) && (s.general || !strings.Contains(object, ".so")) {
				stripped[object] += length
				continue
			}
		}
		if x.entries[stack] != nil && l != nil && l.function == last {
			entries[name] += length
		}
	}
	if entry := entries.heaviest(); 2*entries[entry] > whole {
		path = append(path, entry)
	}
	if len(path) > mostNamed {
		path = []string{path[0], "…", path[len(path)-2], path[len(path)-1]}
	}
	var sentences []string
	if path != nil {
		sentences = append(sentences, "The hot spot under it is "+strings.Join(path, " > ")+".")
	}
	if object := stripped.heaviest(); 2*stripped[object] > whole && !strings.HasPrefix(s.Name(), unnamedPrefix) {
		sentences = append(sentences, "Most of it is in code of "+object+" that has no names: "+howToGetNames)
	}
	return strings.Join(sentences, " ")
}

// site names an MPI call with its caller.
func (x *examination) site(stack experiment.StackID) string {
	call := "MPI"
	if stack != 0 {
		call = x.Leaf(stack)[0].Function
	}
	if l := x.paths[stack]; l != nil {
		return call + ", called from " + x.place(l.frame)
	}
	return call
}

// mainSite returns the site with most of some time, and its share in percent.
func (x *examination) mainSite(stacks byStack) (string, float64) {
	sites := tally[string]{}
	for stack, length := range stacks {
		sites[x.site(stack)] += length
	}
	site := sites.heaviest()
	return site, percent(sites[site], stacks.sum())
}

// where words the place of some waiting.
func (x *examination) where(victims byStack) string {
	site, share := x.mainSite(victims)
	if share < 99.5 {
		return fmt.Sprintf(", %.0f%% of it in %s", share, site)
	}
	return " in " + site
}

func (x *examination) shareText(d time.Duration) string {
	if share := percent(d, x.rankTime); share >= 1 {
		return fmt.Sprintf("%.0f%% of all ranks' time", share)
	}
	return "less than 1% of all ranks' time"
}

// stakeText gives the share of some losses, and the samples behind their subject.
func (x *examination) stakeText(stake time.Duration, stacks []bool) string {
	const few = 20
	text := "That is " + x.shareText(stake)
	switch count, _ := x.sampled(stacks); {
	case x.Manifest.Settings.Simulated != nil:
		return text + "."
	case count == 0:
		return text + ". No sample shows the code, so the function is only a guess from the calls around it: " + x.howToGetSamples()
	case count < few:
		return fmt.Sprintf("%s. The function is only probably right, since it has %s: %s", text, counted(count, "sample"), x.howToGetSamples())
	default:
		return fmt.Sprintf("%s, by %s.", text, counted(count, "sample"))
	}
}

func (x *examination) howToGetSamples() string {
	if x.Manifest.Settings.Interval == 0 {
		return "record with -p on."
	}
	return "record for longer, or with -p hi."
}

// stakeWithWaiting is stakeText, after the waiting that the subject causes, if that matters.
func (x *examination) stakeWithWaiting(all losses, stake time.Duration, stacks []bool) string {
	text := x.stakeText(stake, stacks)
	// Calls are recorded one by one, and need no samples.
	if inCalls := all.ofKind(communicating).sum(); 2*inCalls > stake-all.ofKind(delayed).sum() {
		text = "That is " + x.shareText(stake) + "."
	}
	if waiting := x.holdsUp(all); waiting != "" {
		return waiting + " Together that" + strings.TrimPrefix(text, "That")
	}
	return text
}

// holdsUp words the waiting among some losses, if that matters.
func (x *examination) holdsUp(all losses) string {
	delay := all.ofKind(delayed)
	if !x.reaches(delay.sum(), notable/2) {
		return ""
	}
	return fmt.Sprintf("Meanwhile other ranks wait a total of %s%s.", words.Duration(delay.sum()), x.where(delay.victims()))
}

func counted[N int | int64](n N, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return humanize.Comma(int64(n)) + " " + noun + "s"
}
