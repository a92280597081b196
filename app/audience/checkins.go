package audience

import (
	"context"
	"time"

	"seckill/app/sale"
)

// CheckIns is a shopper's check-in status on one day.
type CheckIns struct {
	// Today is a date, at midnight in UTC.
	Today     time.Time
	CheckedIn bool
	// Streak counts the days in a row up to today or, before today's check-in, up to yesterday.
	Streak int
	// Days are the days of this month that have a check-in.
	Days []int
}

// CheckIn checks a shopper in for the current day in the shop's time zone. It is safe to repeat.
func (a *Audience) CheckIn(ctx context.Context, shopper sale.Shopper, now time.Time) (CheckIns, error) {
	month, bit := monthAndBit(a.dateOf(now))
	const setDay = `INSERT INTO check_ins (shopper, month, days) VALUES (?, ?, ?)
		ON DUPLICATE KEY UPDATE days = days | ?`
	if _, err := a.db.ExecContext(ctx, setDay, shopper.Key(), month, bit, bit); err != nil {
		return CheckIns{}, err
	}
	return a.CheckIns(ctx, shopper, now)
}

// CheckIns reads a shopper's check-in status.
func (a *Audience) CheckIns(ctx context.Context, shopper sale.Shopper, now time.Time) (CheckIns, error) {
	var rows []struct {
		Month int
		Days  uint32
	}
	const query = "SELECT month, days FROM check_ins WHERE shopper = ?"
	if err := a.db.SelectContext(ctx, &rows, query, shopper.Key()); err != nil {
		return CheckIns{}, err
	}
	months := calendar{}
	for _, row := range rows {
		months[row.Month] = row.Days
	}
	return months.statusOn(a.dateOf(now)), nil
}

// dateOf returns the shop's date as midnight in UTC, because some zones skip a midnight or a whole day.
func (a *Audience) dateOf(now time.Time) time.Time {
	year, month, day := now.In(a.zone).Date()
	return time.Date(year, month, day, 0, 0, 0, 0, time.UTC)
}

// A calendar maps each month to a bitmap of the days that have a check-in.
type calendar map[int]uint32

func monthAndBit(date time.Time) (month int, bit uint32) {
	return 12*date.Year() + int(date.Month()) - 1, 1 << (date.Day() - 1)
}

func (c calendar) has(date time.Time) bool {
	month, bit := monthAndBit(date)
	return c[month]&bit != 0
}

func (c calendar) statusOn(today time.Time) CheckIns {
	status := CheckIns{Today: today, CheckedIn: c.has(today), Days: []int{}}
	if status.CheckedIn {
		status.Streak++
	}
	for date := today.AddDate(0, 0, -1); c.has(date); date = date.AddDate(0, 0, -1) {
		status.Streak++
	}
	for day := 1; day <= today.Day(); day++ {
		if c.has(today.AddDate(0, 0, day-today.Day())) {
			status.Days = append(status.Days, day)
		}
	}
	return status
}
