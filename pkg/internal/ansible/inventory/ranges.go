package inventory

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

const (
	// maxRangeName is the longest name with ranges, in bytes. DNS allows 253.
	maxRangeName = 1024

	letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
)

var errTooManyHosts = fmt.Errorf("passes %v", rangeHosts)

// rangeError says what is wrong with a range, as the end of a sentence about the host.
type rangeError struct {
	reason string
	// wrong and right are the range as written and as probably meant, if that is known.
	wrong, right string
	// silent is set where Ansible makes no host of the range and does not complain.
	silent bool
}

func (e *rangeError) Error() string { return e.reason }

// hostRange is [start:end:step], and the text before it.
type hostRange struct {
	before      string
	start, step int64
	count       int64
	width       int
	alphabetic  bool
}

// expandRanges expands the ranges in a name, the leftmost varying slowest. It returns at most budget names.
func expandRanges(name string, budget int64) ([]string, error) {
	if len(name) > maxRangeName {
		return nil, fmt.Errorf("is over the limit of %d bytes for a name with ranges", maxRangeName)
	}
	if strings.Contains(name, "|") {
		return nil, errors.New(`has both a range and a "|"`)
	}
	var ranges []hostRange
	total := int64(1)
	for strings.Contains(name, "[") {
		first, second := strings.Index(name, "["), strings.Index(name, "]")
		if second < 0 {
			return nil, errors.New(`has a "[" with no "]"`)
		}
		first, second = min(first, second), max(first, second) // Ansible takes the brackets in either order.
		r, err := parseRange(name[first+1 : second])
		if err != nil {
			return nil, err
		}
		if r.count > budget/total {
			return nil, errTooManyHosts
		}
		r.before, name, total = name[:first], name[second+1:], total*r.count
		ranges = append(ranges, r)
	}
	return appendNames(make([]string, 0, total), nil, ranges, name), nil
}

func appendNames(names []string, head []byte, ranges []hostRange, tail string) []string {
	if len(ranges) == 0 {
		return append(names, string(head)+tail)
	}
	r := ranges[0]
	head = slices.Grow(append(head, r.before...), maxRangeName)
	for i := range r.count {
		names = appendNames(names, r.appendItem(head, r.start+i*r.step), ranges[1:], tail)
	}
	return names
}

func (r hostRange) appendItem(name []byte, n int64) []byte {
	switch {
	case r.alphabetic:
		return append(name, letters[n])
	case r.width > 0:
		return fmt.Appendf(name, "%0*d", r.width, n)
	}
	return strconv.AppendInt(name, n, 10)
}

// parseRange reads the text between a range's brackets.
func parseRange(text string) (hostRange, error) {
	bounds := strings.Split(text, ":")
	if len(bounds) < 2 || len(bounds) > 3 {
		return hostRange{}, misshapenRange(text)
	}
	from, to, r := bounds[0], bounds[1], hostRange{step: 1}
	if from == "" {
		from = "0"
	}
	if to == "" {
		return r, errors.New("has a range with no end")
	}
	if len(from) > 1 && from[0] == '0' {
		if r.width = len(from); r.width != len(to) {
			return r, errors.New("has a range whose padded start and end differ in width")
		}
	}
	if len(bounds) == 3 {
		var ok bool
		if r.step, ok = pythonInt(bounds[2]); !ok || r.step == 0 {
			return r, errors.New("has a range whose step is zero or not a number")
		}
	}
	start, end := int64(strings.Index(letters, from)), int64(strings.Index(letters, to))
	if r.alphabetic = start >= 0 && end >= 0; !r.alphabetic {
		var startOK, endOK bool
		start, startOK = pythonInt(from)
		end, endOK = pythonInt(to)
		if !startOK || !endOK {
			return r, errors.New("has a range whose ends are not two numbers or two letters")
		}
	}
	r.start, r.count = start, rangeLength(start, end, r.step)
	if start > end && (r.alphabetic || r.count == 0 && r.step > 0) {
		bounds[0], bounds[1] = to, from
		return r, &rangeError{"has a range that runs backwards", text, strings.Join(bounds, ":"), !r.alphabetic}
	}
	if r.count == 0 {
		return r, &rangeError{reason: "has a range whose step never reaches its end", silent: true}
	}
	return r, nil
}

// rangeLength is the length of Python's range(start, end+1, step), or more than the limit.
func rangeLength(start, end, step int64) int64 {
	distance := uint64(end - start)
	switch {
	case step > 0 && start <= end:
	case step < 0 && start > end && start-1 > end:
		distance, step = uint64(start-end)-2, -step
	default:
		return 0
	}
	return int64(min(distance/uint64(step), math.MaxInt32)) + 1
}

func misshapenRange(text string) error {
	err := &rangeError{reason: "has a range that is not [start:end] or [start:end:step]"}
	for _, separator := range []string{"-", ".."} {
		if from, to, ok := strings.Cut(text, separator); ok && from != "" && to != "" && !strings.Contains(text, ":") {
			err.wrong, err.right = text, from+":"+to
		}
	}
	return err
}
