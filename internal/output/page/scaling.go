package page

import (
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"math"
	"slices"
	"strconv"

	"github.com/waitall/waitall/internal/analysis/scaling"
	"github.com/waitall/waitall/internal/output/table"
)

//go:embed scaling.html
var scalingText string

// Scaling is a page of its own, with no script, about runs on different numbers of cores.
type Scaling struct {
	Kind scaling.Kind
	// Points has the fewest cores first.
	Points []scaling.Point
	// Runs and Losses are the tables of the two reports. The first column of Losses is drawn as bars.
	Runs, Losses *table.Table
	Warnings     []string
}

// A chart has its places in percent of the plot, from the top left, so that it fits any width and its text keeps its size.
type chart struct {
	Title, Note    string
	Across, Upward []tick
	Series         []series
}

type tick struct {
	At    float64
	Label string
}

type series struct {
	Name, Class string
	// Radius differs among series, so that marks at one place all show.
	Radius int
	Marks  []mark
}

// A mark is joined to the one before it, which is at FromX and FromY.
type mark struct {
	X, Y, FromX, FromY float64
	Label              string
}

// Write writes the page.
func (s Scaling) Write(w io.Writer) error {
	style, err := web.ReadFile("web/base.css")
	if err != nil {
		return err
	}
	page, err := template.New("scaling").Funcs(template.FuncMap{
		"percent":   func(at float64) string { return fmt.Sprintf("%.2f%%", at) },
		"printable": table.Printable,
		"bar":       s.barWidth,
	}).Parse(scalingText)
	if err != nil {
		return err
	}
	return page.Execute(w, map[string]any{"Page": s, "Style": template.CSS(style), "Charts": []chart{s.speedups(), s.efficiencies()}})
}

// barWidth measures a row of the losses, in percent of the largest.
func (s Scaling) barWidth(row []any) float64 {
	loss := func(row []any) float64 {
		share, _ := row[0].(float64)
		return share
	}
	// Losses that round to nothing get no long bars.
	largest := 0.01
	for _, other := range s.Losses.Rows {
		largest = max(largest, loss(other))
	}
	return 100 * max(loss(row), 0) / largest
}

func (s Scaling) speedups() chart {
	ideal := func(p scaling.Point) float64 { return float64(p.Cores()) / float64(s.Points[0].Cores()) }
	least, most := 1.0, 2.0
	for _, p := range s.Points {
		least, most = min(least, p.Speedup), max(most, p.Speedup, ideal(p))
	}
	const mostSteps = 6
	low := math.Floor(math.Log2(least))
	step := math.Ceil((math.Log2(most) - low) / mostSteps)
	high := low + step*math.Ceil((math.Log2(most)-low)/step)
	height := func(value float64) float64 { return 100 * (high - math.Log2(value)) / (high - low) }
	c := chart{Title: "Speed-up", Note: "Both axes are logarithmic.", Across: s.coreTicks(), Series: []series{
		s.plot(series{Name: "Ideal", Class: "ideal"}, height, ideal),
		s.plot(series{Name: "Speed-up", Class: "whole", Radius: 4}, height, func(p scaling.Point) float64 { return p.Speedup }),
	}}
	for power := low; power <= high; power += step {
		label := strconv.FormatFloat(math.Exp2(power), 'f', 0, 64)
		if power < 0 {
			label = fmt.Sprintf("1/%.0f", math.Exp2(-power))
		}
		c.Upward = append(c.Upward, tick{height(math.Exp2(power)), label})
	}
	return c
}

func (s Scaling) efficiencies() chart {
	most := 1.0
	for _, p := range s.Points {
		most = max(most, p.Computation)
	}
	step := math.Exp2(math.Floor(math.Log2(most))) / 4
	top := step * math.Ceil(most/step-0.01) // A rounding error is not worth another step.
	height := func(value float64) float64 { return 100 * (top - value) / top }
	c := chart{
		Title: "Efficiency", Across: s.coreTicks(),
		Note: "Parallel efficiency falls as cores wait or communicate, and computation scalability as the same work takes longer. Global efficiency is their product.",
		Series: []series{
			s.plot(series{Name: "Computation scalability", Class: "computation", Radius: 9}, height, func(p scaling.Point) float64 { return p.Computation }),
			s.plot(series{Name: "Parallel efficiency", Class: "parallel", Radius: 6}, height, func(p scaling.Point) float64 { return p.Parallel }),
			s.plot(series{Name: "Global efficiency", Class: "whole", Radius: 3}, height, func(p scaling.Point) float64 { return p.Global }),
		},
	}
	for value := 0.0; value <= top; value += step {
		c.Upward = append(c.Upward, tick{height(value), strconv.FormatFloat(value, 'f', -1, 64)})
	}
	return c
}

// plot gives a series a mark for each run.
func (s Scaling) plot(line series, height func(float64) float64, value func(scaling.Point) float64) series {
	for i, p := range s.Points {
		m := mark{X: s.across(p), Y: height(value(p)), Label: fmt.Sprintf("%s of %s: %.3f", line.Name, table.Printable(p.Run.Path), value(p))}
		if m.FromX, m.FromY = m.X, m.Y; i > 0 {
			m.FromX, m.FromY = line.Marks[i-1].X, line.Marks[i-1].Y
		}
		line.Marks = append(line.Marks, m)
	}
	return line
}

// across places a run by the logarithm of its cores.
func (s Scaling) across(p scaling.Point) float64 {
	fewest, most := float64(s.Points[0].Cores()), float64(s.Points[len(s.Points)-1].Cores())
	if fewest == most {
		return 50
	}
	return 100 * math.Log(float64(p.Cores())/fewest) / math.Log(most/fewest)
}

// coreTicks names the runs' numbers of cores, from the largest, as far as a phone has room.
func (s Scaling) coreTicks() (ticks []tick) {
	const percentPerDigit = 3.5
	for _, p := range slices.Backward(s.Points) {
		next := tick{s.across(p), strconv.Itoa(p.Cores())}
		if last := len(ticks) - 1; last < 0 || ticks[last].At-next.At >= percentPerDigit*float64(len(ticks[last].Label)+1) {
			ticks = append(ticks, next)
		}
	}
	return ticks
}
