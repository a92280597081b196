package servers

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
)

// A Profile is what `seckill dev` remembers between runs, and tells the other commands while it runs.
type Profile struct {
	// Servers is the set that made the data, which the other set could not read.
	Servers       Set    `json:"servers"`
	Password      string `json:"password"`
	AdminKey      string `json:"admin_key"`
	JWTSecret     string `json:"jwt_secret"`
	WebhookSecret string `json:"webhook_secret"`
	SigningSecret string `json:"signing_secret"`
	DemoSale      string `json:"demo_sale"`

	Addresses
}

// Addresses are empty while `seckill dev` is not running.
type Addresses struct {
	URL           string `json:"url"`
	RedisURL      string `json:"redis_url"`
	AMQPURL       string `json:"amqp_url"`
	ManagementURL string `json:"management_url"`
	MySQLDSN      string `json:"mysql_dsn"`
}

// DevDir is the folder of `seckill dev`.
func DevDir() (string, error) {
	home, err := Home()
	return filepath.Join(home, "dev"), err
}

func profilePath(dir string) string { return filepath.Join(dir, "profile.json") }

// LockDevDir makes the folder, and keeps a second `seckill dev` out of it until unlock.
func LockDevDir(dir string) (unlock func(), err error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	lock := flock.New(filepath.Join(dir, "lock"))
	locked, err := lock.TryLock()
	if err != nil {
		return nil, err
	}
	if !locked {
		return nil, fmt.Errorf("seckill dev is already running on %s; "+
			"stop it, or set SECKILL_HOME to another folder", dir)
	}
	return func() { _ = lock.Unlock() }, nil
}

// LoadProfile returns the zero Profile if the folder has none.
func LoadProfile(dir string) (Profile, error) {
	var profile Profile
	text, err := os.ReadFile(profilePath(dir))
	if errors.Is(err, fs.ErrNotExist) {
		return profile, nil
	}
	if err == nil {
		err = json.Unmarshal(text, &profile)
	}
	if err != nil {
		return profile, fmt.Errorf("read %s: %w", profilePath(dir), err)
	}
	return profile, nil
}

// Save replaces the file in one step, since it holds the only copy of the servers' password.
func (p *Profile) Save(dir string) error {
	text, err := json.MarshalIndent(p, "", "  ")
	if err != nil {
		return err
	}
	temporary := profilePath(dir) + ".new"
	if err := os.WriteFile(temporary, text, 0o600); err != nil {
		return err
	}
	return os.Rename(temporary, profilePath(dir))
}
