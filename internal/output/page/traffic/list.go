package traffic

import "encoding/json"

const mostRows = 50

// List is the first rows of a report, which took the most time. Omitted counts the rest.
type List[Row any] struct {
	Missing string `json:"missing"`
	Rows    []Row  `json:"rows"`
	Omitted int    `json:"omitted"`
}

func missingList[Row any](reason string) List[Row] { return List[Row]{Missing: reason, Rows: []Row{}} }

func newList[Result, Row any](all []Result, budget int, convert func(Result) Row) List[Row] {
	rows := []Row{}
	for _, result := range all[:min(len(all), mostRows)] {
		row := convert(result)
		data, _ := json.Marshal(row)
		if budget -= len(data) + 1; budget < 0 {
			break
		}
		rows = append(rows, row)
	}
	return List[Row]{Rows: rows, Omitted: len(all) - len(rows)}
}
