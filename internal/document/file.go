package document

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/google/renameio/v2/maybe"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	// maxTextSize is the most bytes that ReadFile reads. It is far more than any
	// definition, template or fixture needs, and leaves room to parse and copy the text.
	maxTextSize = 64 << 20
	// MaxFileSize is the most bytes that ReadLargeFile reads.
	MaxFileSize = 512 << 20
)

// ErrUnreadable marks a Problem with getting at a file, as against one with its content.
var ErrUnreadable = errors.New("cannot read")

// Unreadable reports that err kept a file or folder from being read.
func Unreadable(path string, err error) Problems {
	cause := fmt.Errorf("%w: %w", ErrUnreadable, withoutPath(err))
	return Problems{{Position: Position{File: path}, Message: cause.Error(), Cause: cause}}
}

func withoutPath(err error) error {
	if inner, ok := errors.AsType[*fs.PathError](err); ok {
		return inner.Err
	}
	return err
}

// ReadFile returns the text of a file in UTF-8, or in UTF-16 with a byte-order
// mark. An error is Problems, and wraps fs.ErrNotExist for a missing file.
func ReadFile(path string) (string, error) { return readFile(path, maxTextSize) }

// ReadLargeFile is ReadFile with a higher limit, for a caller that will not parse the text as one value.
func ReadLargeFile(path string) (string, error) { return readFile(path, MaxFileSize) }

func readFile(path string, limit int64) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", Unreadable(path, err)
	}
	defer file.Close()
	return readAll(path, file, limit)
}

// ReadAll is ReadFile for a stream, such as standard input, that problems call name.
func ReadAll(name string, r io.Reader) (string, error) { return readAll(name, r, maxTextSize) }

// ReadLargeStream is ReadAll with the limit of ReadLargeFile.
func ReadLargeStream(name string, r io.Reader) (string, error) { return readAll(name, r, MaxFileSize) }

func readAll(name string, r io.Reader, limit int64) (string, error) {
	var text strings.Builder
	sized := false
	if file, ok := r.(*os.File); ok {
		if info, err := file.Stat(); err == nil { // A large file then takes its own size in memory, and no more.
			text.Grow(int(min(info.Size(), limit+1)))
			sized = info.Size() > 0
		}
	}
	const usualSize = 16 << 20
	decoded := io.LimitReader(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), limit+1)
	// The decoder gives 4 KiB at a time, and io.Copy would make a buffer eight times as large for every small file.
	n, err := io.CopyBuffer(&text, io.LimitReader(decoded, usualSize), make([]byte, 4<<10))
	if err == nil && n == usualSize {
		if !sized { // Growing step by step to a large size would take several times that size.
			text.Grow(int(limit + 1 - n))
		}
		_, err = io.Copy(&text, decoded)
	}
	if err == nil && int64(text.Len()) > limit {
		err = fmt.Errorf("it is larger than the limit of %d MiB", limit>>20)
	}
	if err != nil {
		return "", Unreadable(name, err)
	}
	if err := checkEncoding(name, text.String()); err != nil {
		return "", err
	}
	return text.String(), nil
}

func checkEncoding(file, text string) error {
	if utf8.ValidString(text) && strings.IndexByte(text, 0) < 0 {
		return nil
	}
	for i, r := range text {
		if r == 0 || r == utf8.RuneError && !strings.HasPrefix(text[i:], "\uFFFD") {
			return Problems{{
				Position:   (&Document{File: file, Text: text[:min(len(text), i+window)]}).At(i),
				Message:    fmt.Sprintf("the byte 0x%02X is not UTF-8 text", text[i]),
				Suggestion: "save the file as UTF-8",
			}}
		}
	}
	return nil
}

// WriteFile replaces a file whole or not at all. It keeps the file's permissions,
// and writes through a symbolic link. A device or pipe is written in place.
func WriteFile(path string, data []byte) error { return writeError(path, write(path, data)) }

func writeError(path string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot write %s: %w", Printable(path), withoutPath(err))
}

func write(path string, data []byte) error {
	info, err := os.Stat(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err == nil {
		if stream := standardStream(info); stream != nil {
			_, err = stream.Write(data)
			return err
		}
		if !info.Mode().IsRegular() {
			return os.WriteFile(path, data, 0o666)
		}
	}
	return maybe.WriteFile(linkTarget(path), data, 0o666)
}

// linkTarget follows links to a file that need not exist yet. Stat has ruled out a loop.
func linkTarget(path string) string {
	for {
		target, err := os.Readlink(path)
		if err != nil {
			return path
		}
		if !filepath.IsAbs(target) {
			dir, _ := filepath.Split(path)
			target = dir + target // It is not cleaned, because only the system can resolve ".." after a linked folder.
		}
		path = target
	}
}
