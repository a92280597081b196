package main

import (
	"cmp"
	"errors"
	"io"
	"os"
	"path/filepath"
)

// writeAtomically writes a temporary file and then renames it, so a failure leaves an existing file as it was.
func writeAtomically(path string, write func(io.Writer) error) error {
	if existing, err := os.Stat(path); err == nil && !existing.Mode().IsRegular() {
		return writeInPlace(path, write)
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	partial, err := os.CreateTemp(filepath.Dir(path), filepath.Base(path)+".*.partial")
	if err != nil {
		return badUsage("cannot write %s: %w", path, cmp.Or(errors.Unwrap(err), err))
	}
	defer os.Remove(partial.Name())
	if err := cmp.Or(write(partial), partial.Sync(), partial.Close()); err != nil {
		return err
	}
	return os.Rename(partial.Name(), path)
}

// writeInPlace is for a pipe or a device, which a rename would replace.
func writeInPlace(path string, write func(io.Writer) error) error {
	out, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return usageError{err}
	}
	return cmp.Or(write(out), out.Close())
}
