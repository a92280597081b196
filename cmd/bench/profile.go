package main

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
)

// startProfile saves a CPU profile of the service's next two seconds, if --profile asks for one.
func (b *bench) startProfile(t *trial) {
	if b.Profile == "" {
		return
	}
	go func() {
		if err := saveProfile(t.opsListen, filepath.Join(b.Profile, t.Name+".pprof")); err != nil {
			fmt.Fprintln(os.Stderr, "no profile; was the run shorter than two seconds?", err)
		}
	}()
}

func saveProfile(opsAddr, path string) error {
	response, err := http.Get("http://" + opsAddr + "/debug/pprof/profile?seconds=2")
	if err != nil {
		return err
	}
	defer response.Body.Close()
	profile, err := io.ReadAll(response.Body)
	if err != nil {
		return err
	}
	return os.WriteFile(path, profile, 0o600)
}
