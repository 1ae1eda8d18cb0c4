package kern

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

// String prints a row a line in aligned columns, to six digits. Of a large
// matrix it shows the shape and the corners.
func (m Matrix[T]) String() string { return m.text("%.6g") }

// Format makes a verb for numbers, such as %.2f, apply to each entry.
func (m Matrix[T]) Format(state fmt.State, verb rune) {
	switch format := fmt.FormatString(state, verb); {
	case format == "%#v":
		fmt.Fprintf(state, "%T{Rows:%d, Cols:%d, Data:%#v, Stride:%d}", m, m.Rows, m.Cols, m.Data, m.Stride)
	case strings.ContainsRune("eEfFgG", verb):
		fmt.Fprint(state, m.text(format))
	default:
		fmt.Fprintf(state, format, m.String())
	}
}

func (m Matrix[T]) text(format string) string {
	if err := m.checked().Valid("kern.Matrix"); err != nil {
		return err.Error()
	}
	shape := fmt.Sprintf("%d×%d", m.Rows, m.Cols)
	if m.Rows == 0 || m.Cols == 0 {
		return shape + " []"
	}
	rows, cols := shown(m.Rows), shown(m.Cols)
	cell := func(i, j int) string {
		if i < 0 || j < 0 {
			return "…"
		}
		return fmt.Sprintf(format, m.At(i, j))
	}
	lines := make([]string, len(rows))
	for _, j := range cols {
		width := 0
		for _, i := range rows {
			width = max(width, utf8.RuneCountInString(cell(i, j)))
		}
		for line, i := range rows {
			lines[line] += fmt.Sprintf(" %*s", width, cell(i, j))
		}
	}
	for i, line := range lines {
		lines[i] = "[" + line[1:] + "]"
	}
	if len(rows) < m.Rows || len(cols) < m.Cols {
		lines = slices.Insert(lines, 0, shape)
	}
	return strings.Join(lines, "\n")
}

// shown lists the indices that String prints, with −1 for the gap.
func shown(n int) []int {
	all := []int{0, 1, 2, 3, 4, 5, 6, 7, 8, 9}
	if n <= len(all) {
		return all[:n]
	}
	return []int{0, 1, 2, 3, -1, n - 4, n - 3, n - 2, n - 1}
}
