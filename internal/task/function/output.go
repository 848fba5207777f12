package function

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"sync/atomic"
	"time"

	"github.com/lockstep-sfn/lockstep/internal/document"
)

// maxLogBytes is the most output that is passed on for one invocation.
const maxLogBytes = 256 << 10

// endMark is written to the pipe after an invocation's result. When it comes out
// at the other end, so has all that the invocation printed. No UTF-8 text holds this byte.
var endMark = []byte{0xff}

// output passes on what a process prints, in whole lines that are safe for a
// terminal. It drops what is over the limit, so that the process never blocks.
type output struct {
	host           *Host
	name           string
	reader, writer *os.File
	logs           atomic.Pointer[io.Writer]
	used           atomic.Int64
	ending         atomic.Bool   // an endMark is in the pipe
	marked, closed chan struct{} // the reader has reached the mark; the pipe's end
	line           []byte        // only the reader touches it
}

func newOutput(host *Host, name string) (o *output, err error) {
	o = &output{host: host, name: name, marked: make(chan struct{}, 1), closed: make(chan struct{})}
	o.logs.Store(&host.options.Logs)
	if o.reader, o.writer, err = os.Pipe(); err != nil {
		return nil, err
	}
	go o.read()
	return o, nil
}

// attach starts an invocation's allowance, and sends its output where its context says.
func (o *output) attach(ctx context.Context) {
	o.used.Store(0)
	if logs, ok := ctx.Value(logsKey{}).(io.Writer); ok {
		o.logs.Store(&logs)
	}
}

// detach waits until all that the invocation printed has been passed on.
func (o *output) detach() {
	o.ending.Store(true)
	_, _ = o.writer.Write(endMark) // It fails only if the pipe is being closed.
	select {
	case <-o.marked:
	case <-o.closed:
	}
}

// close passes on the rest of the output of a process that has ended.
func (o *output) close() {
	_ = o.writer.Close()
	_ = o.reader.SetReadDeadline(time.Now().Add(pipeGrace))
	<-o.closed
	_ = o.reader.Close()
}

func (o *output) read() {
	defer close(o.closed)
	defer o.flush()
	buffer := make([]byte, 16<<10)
	for {
		n, err := o.reader.Read(buffer)
		text := buffer[:n]
		if mark := bytes.LastIndex(text, endMark); mark >= 0 && o.ending.CompareAndSwap(true, false) {
			o.write(text[:mark])
			o.flush()
			text = text[mark+1:]
			o.logs.Store(&o.host.options.Logs)
			o.marked <- struct{}{}
		}
		o.write(text)
		if err != nil {
			return
		}
	}
}

func (o *output) write(text []byte) {
	for piece := range bytes.Lines(text) {
		if o.used.Load() > maxLogBytes {
			return
		}
		o.line = append(o.line, piece...)
		full := o.used.Add(int64(len(piece))) > maxLogBytes
		if full || piece[len(piece)-1] == '\n' {
			o.flush()
		}
		if full {
			o.print(fmt.Sprintf("[output past %d KiB in one invocation is dropped]", maxLogBytes>>10))
		}
	}
}

func (o *output) flush() {
	if len(o.line) > 0 {
		o.print(strings.ReplaceAll(strings.TrimRight(string(o.line), "\r\n"), "\t", "    "))
		o.line = o.line[:0]
	}
}

func (o *output) print(line string) {
	o.host.logsMu.Lock()
	defer o.host.logsMu.Unlock()
	fmt.Fprintln(*o.logs.Load(), document.Printable(o.name+" | "+line))
}
