package console

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/heartland-sim/heartland/host/play"
)

var spacedVector = regexp.MustCompile(`^<?\s*[-+.\d]+(\s*,\s*[-+.\d]+){2}\s*>?(\s|$)`)

// read returns a value in the form that play.Args holds, or why it will not do.
func read(field *play.Field, text string) (value string, err error) {
	switch value = text; {
	case field.Kind == play.Number:
		err = checkNumber(field, text)
	case field.Kind == play.Vector:
		value, err = readVector(field, text)
	case len(field.Choices) > 0:
		at := slices.IndexFunc(field.Choices, func(choice string) bool { return strings.EqualFold(choice, text) })
		if at < 0 {
			return "", fmt.Errorf("the %s is one of %s", field.Name, strings.Join(field.Choices, ", "))
		}
		value = field.Choices[at]
	}
	if err == nil && field.Check != nil {
		err = field.Check(value)
	}
	return value, err
}

func checkNumber(field *play.Field, text string) error {
	number, err := strconv.ParseFloat(text, 32)
	switch {
	case err != nil || math.IsNaN(number) || math.IsInf(number, 0):
		return fmt.Errorf("the %s must be a number, not %.40q", field.Name, text)
	case field.Min != field.Max && (float32(number) < float32(field.Min) || float32(number) > float32(field.Max)):
		return fmt.Errorf("the %s must be from %v to %v", field.Name, field.Min, field.Max)
	}
	return nil
}

func readVector(field *play.Field, text string) (_ string, err error) {
	parts := strings.Split(strings.Trim(text, "<> "), ",")
	if len(parts) != 3 {
		return "", errors.New("the " + field.Name + " is written x,y,z")
	}
	for i := 0; i < len(parts) && err == nil; i++ {
		parts[i] = strings.TrimSpace(parts[i])
		err = checkNumber(field, parts[i])
	}
	return strings.Join(parts, ","), err
}
