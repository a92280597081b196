package salefile

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// A DateOrder says how to read a date whose year comes last.
type DateOrder string

// The orders of a date.
const (
	DayFirst   DateOrder = "dmy"
	MonthFirst DateOrder = "mdy"
)

var (
	dateAndClock = regexp.MustCompile(`^(.+?)(?:T|,? |日 ?)(\d{1,2}:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?[AP]M)?) ?(.*)$`)
	yearFirst    = regexp.MustCompile(`^(\d{4})[-/.年](\d{1,2})[-/.月](\d{1,2})日?$`)
	yearLast     = regexp.MustCompile(`^(\d{1,2})([-/.])(\d{1,2})[-/.](\d{4}|\d\d)$`)
	utcOffset    = regexp.MustCompile(`^(?:UTC|GMT)?([+-])(0?\d|1[0-4])(?::?([0-5]\d))?$`)
	endOfDay     = regexp.MustCompile(`^24:00(?::00(?:[.,]0+)?)?$`)
	chineseClock = regexp.MustCompile(`^(.+?)(?:日 ?| )(?:(上午|下午) ?)?(\d{1,2})` +
		`(?:(:\d\d(?::\d\d)?)|[点點时時](?:(\d{1,2})分?(?:(\d{1,2})秒)?)?)$`)
	halvesOfDay = map[string]string{"上午": "AM", "下午": "PM"}

	dateLayouts = []string{
		"2 Jan 2006", "2 January 2006", "2-Jan-2006",
		"Jan 2, 2006", "January 2, 2006", "Jan 2 2006", "January 2 2006", "20060102",
	}
	clockLayouts = []string{"15:04", "15:04:05", "3:04PM", "3:04:05PM"}

	errNotATime = errors.New("is not a date and time such as 2027-03-01 10:00 or 2027-03-01T10:00:00+08:00")
	errNoZone   = errors.New(
		"has no time zone; give one, as with --timezone Asia/Shanghai, or write an offset such as +08:00")
	errNoTimeOfDay = errors.New(
		"has no time of day, so it could be the start or the end of that day; add one, such as 23:59")
	errShortYear = errors.New(
		"is ambiguous, with a year of two digits; give --date-order dmy or mdy, or write it like 2027-03-01")
	errDateOrder = errors.New(
		"is ambiguous: the day or the month could be first; give --date-order dmy or mdy, or write it like 2027-03-01")
)

// ParseZone reads a name such as Asia/Shanghai, or an offset such as +08:00.
func ParseZone(text string) (*time.Location, error) {
	if zone := fixedZone(text); zone != nil {
		return zone, nil
	}
	if zone, err := time.LoadLocation(text); err == nil && text != "" {
		return zone, nil
	}
	return nil, fmt.Errorf("%q is neither a time zone such as Asia/Shanghai nor an offset such as +08:00", text)
}

func fixedZone(text string) *time.Location {
	if text == "Z" || text == "UTC" || text == "GMT" {
		return time.UTC
	}
	match := utcOffset.FindStringSubmatch(text)
	if match == nil {
		return nil
	}
	sign, hours, minutes := match[1], match[2], cmp.Or(match[3], "0")
	return time.FixedZone(text, atoi(sign+hours)*3600+atoi(sign+minutes)*60)
}

// parseTime reads a date without a time of day as the start of that day, or refuses it if needsClock is set.
func parseTime(c cell, options Options, needsClock bool) (time.Time, error) {
	if c.kind == numberCell {
		return time.Time{}, errors.New("is a plain number; format the cell as a date and time")
	}
	date, clock, offset := splitTime(c.text)
	day, err := parseDate(date, options.DateOrder)
	if err != nil {
		return time.Time{}, err
	}
	if clock == "" && needsClock {
		return time.Time{}, errNoTimeOfDay
	}
	timeOfDay, err := parseClock(cmp.Or(clock, "0:00"))
	if err != nil {
		return time.Time{}, err
	}
	zone := options.Zone
	if offset != "" {
		zone = fixedZone(offset)
		if zone == nil {
			return time.Time{}, fmt.Errorf("ends in %.20q, which is not an offset such as +08:00", offset)
		}
	}
	if zone == nil {
		return time.Time{}, errNoZone
	}
	return inZone(day.Add(timeOfDay), zone)
}

// splitTime leaves clock and offset empty if the text has only a date.
func splitTime(text string) (date, clock, offset string) {
	words := strings.Fields(plainCharacters(text))
	text = translateClock(strings.ToUpper(strings.Join(words, " ")))
	match := dateAndClock.FindStringSubmatch(text)
	if match == nil {
		return text, "", ""
	}
	return match[1], strings.ReplaceAll(match[2], " ", ""), match[3]
}

// translateClock rewrites a time of day such as 下午2:30 or 10点30分 at the end of a text.
// It does not rewrite 上午12:00, which is then refused: people mean noon by it, but Windows means midnight.
func translateClock(text string) string {
	match := chineseClock.FindStringSubmatch(text)
	if match == nil || match[2] == "上午" && match[3] == "12" {
		return text
	}
	date, half, hour := match[1], halvesOfDay[match[2]], match[3]
	if colonAndMinutes := match[4]; colonAndMinutes != "" {
		return date + " " + hour + colonAndMinutes + half
	}
	return fmt.Sprintf("%s %s:%02d:%02d%s", date, hour, atoi(match[5]), atoi(match[6]), half)
}

// parseClock returns the time since midnight. 24:00 is the end of the day.
func parseClock(text string) (time.Duration, error) {
	if endOfDay.MatchString(text) {
		return 24 * time.Hour, nil
	}
	at, err := parseAny(clockLayouts, text)
	return at.Sub(at.Truncate(24 * time.Hour)), err
}

func parseDate(text string, order DateOrder) (time.Time, error) {
	if match := yearFirst.FindStringSubmatch(text); match != nil {
		return calendarDay(atoi(match[1]), atoi(match[2]), atoi(match[3]))
	}
	match := yearLast.FindStringSubmatch(text)
	if match == nil {
		return parseAny(dateLayouts, text)
	}
	first, separator, second, year := atoi(match[1]), match[2], atoi(match[3]), atoi(match[4])
	if len(match[4]) == 2 {
		if order == "" {
			return time.Time{}, errShortYear
		}
		year += 2000
	}
	switch {
	case order == MonthFirst, order == "" && second > 12:
		return calendarDay(year, first, second)
	case order == DayFirst, first > 12, first == second, separator == ".": // No locale writes month.day.year.
		return calendarDay(year, second, first)
	default:
		return time.Time{}, errDateOrder
	}
}

func calendarDay(year, month, day int) (time.Time, error) {
	date := time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC)
	if int(date.Month()) != month || date.Day() != day {
		return time.Time{}, fmt.Errorf("is not in the calendar: %d has no day %d of month %d", year, day, month)
	}
	return date, nil
}

// inZone finds the moment at which a zone's clocks show wall. Around a change of the clocks, there may be two
// such moments or none, so it tries the offsets of the day before and the day after.
func inZone(wall time.Time, zone *time.Location) (time.Time, error) {
	var found time.Time
	for _, days := range []int{-1, 1} {
		_, offset := wall.AddDate(0, 0, days).In(zone).Zone()
		candidate := wall.Add(-time.Duration(offset) * time.Second)
		if _, actual := candidate.In(zone).Zone(); actual != offset {
			continue
		}
		if !found.IsZero() && !found.Equal(candidate) {
			const format = "is ambiguous: it comes twice in %s, as the clocks go back; write its offset"
			return time.Time{}, fmt.Errorf(format, zone)
		}
		found = candidate
	}
	if found.IsZero() {
		return found, fmt.Errorf("does not exist in %s, as the clocks go forward", zone)
	}
	return found, nil
}

func parseAny(layouts []string, text string) (time.Time, error) {
	for _, layout := range layouts {
		if parsed, err := time.Parse(layout, text); err == nil {
			return parsed, nil
		}
	}
	return time.Time{}, errNotATime
}

// atoi returns 0 for text that is not a number.
func atoi(digits string) int {
	number, _ := strconv.Atoi(digits)
	return number
}
