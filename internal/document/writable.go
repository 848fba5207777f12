package document

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// CheckWritable refuses a path at which WriteFile would fail, so that a command can
// say so before it does its work. It leaves any file that is there as it is.
func CheckWritable(path string) error { return writeError(path, tryWriting(path)) }

func tryWriting(path string) error {
	info, err := os.Stat(path)
	switch {
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return err
	case err == nil && info.IsDir():
		return errors.New("it is a folder")
	case err == nil && (!info.Mode().IsRegular() || standardStream(info) != nil):
		return nil // Opening a pipe could wait for ever.
	}
	// WriteFile makes a new file in the same folder, and renames it.
	folder, _ := filepath.Split(linkTarget(path))
	temporary, err := os.CreateTemp(folder+".", ".lockstep-*")
	if err != nil {
		return err
	}
	return errors.Join(temporary.Close(), os.Remove(temporary.Name()))
}

// standardStream returns standard output or standard error if the file is that stream.
// /dev/stdout may lead to a regular file, which the shell holds open.
func standardStream(file fs.FileInfo) *os.File {
	for _, stream := range []*os.File{os.Stdout, os.Stderr} {
		if open, err := stream.Stat(); err == nil && os.SameFile(file, open) {
			return stream
		}
	}
	return nil
}
