// Package wholefile creates files that must never be found half written: keys, backups and restored databases.
package wholefile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// Create has write fill a file in a private folder beside path, and moves it to
// path once it is on disk. It replaces no file, and only the owner can read the new one.
func Create(path string, write func(scratch string) error) error {
	if _, err := os.Lstat(path); err == nil {
		return fmt.Errorf("%s: %w", path, fs.ErrExist)
	}
	folder, err := os.MkdirTemp(filepath.Dir(path), ".libretto-")
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("%s: %w", filepath.Dir(path), failure.Err)
	} else if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	scratch := filepath.Join(folder, filepath.Base(path))
	if err := write(scratch); err != nil {
		return err
	}
	if err := errors.Join(os.Chmod(scratch, 0o600), sync(scratch, os.O_RDWR)); err != nil {
		return err
	}
	if err := os.Rename(scratch, path); err != nil {
		return err
	}
	_ = sync(filepath.Dir(path), os.O_RDONLY) // not every system can, or needs to
	return nil
}

func sync(path string, mode int) error {
	file, err := os.OpenFile(path, mode, 0)
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}
