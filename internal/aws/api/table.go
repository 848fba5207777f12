package api

// This file reads models.zip, which holds one text file for each service.
//
// A file's first line describes the service. Its operations follow, sorted by
// name, then an empty line, then its shapes, of which the errors come first. A
// line is a list of fields separated by tabs. The first field is a name, and
// each other field is a letter that says which trait it is, followed by the
// trait's value. One shape refers to another by its position among the shapes.
// In a shape's line, the fields after an "M" belong to that member.

import (
	"archive/zip"
	_ "embed"
	"fmt"
	"io"
	"iter"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"
)

//go:embed models.zip
var archive string

// services maps each service's name to a function that reads it once.
var services = sync.OnceValue(func() map[string]func() *Service {
	reader := must(zip.NewReader(strings.NewReader(archive), int64(len(archive))))
	all := make(map[string]func() *Service, len(reader.File))
	for _, file := range reader.File {
		all[file.Name] = sync.OnceValue(func() *Service { return readService(file) })
	}
	return all
})

// must stops the program if the table that was built into it cannot be read.
func must[T any](result T, err error) T {
	if err != nil {
		panic(fmt.Sprintf("the table of AWS's API models is damaged: %v", err))
	}
	return result
}

// ServiceNames returns the Name of every service, sorted.
func ServiceNames() []string { return slices.Sorted(maps.Keys(services())) }

// FindService returns the service that aws-sdk resources call name, or nil.
func FindService(name string) *Service {
	if read, ok := services()[name]; ok {
		return read()
	}
	return nil
}

// table holds a service's lines, and what has been decoded from them so far.
// A line is decoded once for each spelling in which it is wanted.
type table struct {
	operationLines, shapeLines []string

	mutex      sync.Mutex
	operations map[spelled]*Operation
	shapes     map[spelled]*Shape
}

type spelled struct {
	line     int
	spelling spelling
}

func readService(file *zip.File) *Service {
	var text strings.Builder
	text.Grow(int(file.UncompressedSize64))
	must(io.Copy(&text, must(file.Open())))
	lines := strings.Split(text.String(), "\n")
	gap := slices.Index(lines, "")
	s := &Service{Name: file.Name, ID: nameIn(lines[0]), table: &table{
		operationLines: lines[1:gap],
		shapeLines:     lines[gap+1:],
		operations:     map[spelled]*Operation{},
		shapes:         map[spelled]*Shape{},
	}}
	for letter, text := range traitsIn(lines[0]) {
		switch letter {
		case 'f':
			s.FullName = text
		case 'a':
			s.Abbreviation = text
		case 'v':
			s.APIVersion = text
		case 'e':
			s.EndpointPrefix = text
		case 's':
			s.SigningName = text
		case 'p':
			s.Protocols = append(s.Protocols, text)
		case 'j':
			s.JSONVersion = text
		case 't':
			s.TargetPrefix = text
		case 'x':
			s.XMLNamespace = text
		case 'q':
			s.QueryCompatible = true
		}
	}
	return s
}

func nameIn(line string) string {
	name, _, _ := strings.Cut(line, "\t")
	return name
}

func traitsIn(line string) iter.Seq2[byte, string] {
	return func(yield func(byte, string) bool) {
		_, traits, _ := strings.Cut(line, "\t")
		for field := range strings.SplitSeq(traits, "\t") {
			if field != "" && !yield(field[0], field[1:]) {
				return
			}
		}
	}
}

// OperationNames returns the names of the service's operations, sorted.
func (s *Service) OperationNames() []string {
	names := make([]string, len(s.table.operationLines))
	for i, line := range s.table.operationLines {
		names[i] = nameIn(line)
	}
	return names
}

// Operation returns the operation that the model calls name, such as
// "GetObject", or nil. Its members are spelled as in the model.
func (s *Service) Operation(name string) *Operation { return s.operation(name, modelSpelling) }

// Errors returns every error that the service models.
func (s *Service) Errors() []*Shape {
	s.table.mutex.Lock()
	defer s.table.mutex.Unlock()
	var all []*Shape
	for i, line := range s.table.shapeLines {
		if !strings.Contains(line, "\tE") {
			break
		}
		all = append(all, s.table.shape(spelled{i, modelSpelling}))
	}
	return all
}

func (s *Service) operation(name string, spelling spelling) *Operation {
	t := s.table
	line, found := slices.BinarySearchFunc(t.operationLines, name, func(line, name string) int {
		return strings.Compare(nameIn(line), name)
	})
	if !found {
		return nil
	}
	t.mutex.Lock()
	defer t.mutex.Unlock()
	key := spelled{line, spelling}
	if t.operations[key] == nil {
		t.operations[key] = s.decodeOperation(t.operationLines[line], spelling)
	}
	return t.operations[key]
}

func (s *Service) decodeOperation(line string, spelling spelling) *Operation {
	o := &Operation{Service: s, Name: nameIn(line), Method: "POST", URI: "/", Status: 200}
	o.Input, o.Output = structure(o.Name+"Request"), structure(o.Name+"Response")
	for letter, text := range traitsIn(line) {
		switch letter {
		case 'm':
			o.Method = text
		case 'u':
			o.URI = text
		case 's':
			o.Status = must(strconv.Atoi(text))
		case 'h':
			o.HostPrefix = text
		case 'i':
			o.Input = s.table.shapeAt(text, spelling)
		case 'o':
			o.Output = s.table.shapeAt(text, spelling)
		case 'e':
			o.Errors = append(o.Errors, s.table.shapeAt(text, modelSpelling))
		case 'n':
			o.InputName = text
		case 'x':
			o.InputNamespace = parseNamespace(text)
		case 'w':
			o.ResultWrapper = text
		case 'c':
			o.ChecksumRequired = true
		case 'a':
			o.ChecksumMember = text
		case 'U':
			o.Unsigned = true
		case 'P':
			o.UnsignedPayload = true
		}
	}
	return o
}

func parseNamespace(text string) Namespace {
	uri, prefix, _ := strings.Cut(text, " ")
	return Namespace{URI: uri, Prefix: prefix}
}

func (t *table) shapeAt(position string, spelling spelling) *Shape {
	return t.shape(spelled{must(strconv.Atoi(position)), spelling})
}

// shape decodes a shape and all that it refers to. The caller holds the mutex.
func (t *table) shape(key spelled) *Shape {
	if s := t.shapes[key]; s != nil {
		return s
	}
	line := t.shapeLines[key.line]
	s := newShape(Structure)
	s.Name = nameIn(line)
	// The shape is stored before its members are read, because they may refer to it.
	t.shapes[key] = s
	var member *Member
	for letter, text := range traitsIn(line) {
		switch {
		case letter == 'M':
			member = s.addMember(text, key.spelling)
		case member == nil:
			s.setTrait(letter, text)
		case letter == 's':
			member.Shape = t.shapeAt(text, key.spelling)
		default:
			member.setTrait(letter, text)
		}
	}
	return s
}

func newShape(t Type) *Shape { return &Shape{Type: t, Min: math.Inf(-1), Max: math.Inf(1)} }

func structure(name string) *Shape {
	s := newShape(Structure)
	s.Name = name
	return s
}

func (s *Shape) addMember(name string, spelling spelling) *Member {
	member := &Member{Name: name, Key: name}
	switch {
	case s.Type == Structure:
		member.Key = spelling.key(name)
		s.Members = append(s.Members, member)
	case name == "key":
		s.MapKey = member
	default:
		s.Element = member
	}
	return member
}

func (s *Shape) setTrait(letter byte, text string) {
	switch letter {
	case 't':
		s.Type = Type(slices.Index(typeNames, text))
	case 'e':
		s.Enum = append(s.Enum, text)
	case '>':
		s.Min = must(strconv.ParseFloat(text, 64))
	case '<':
		s.Max = must(strconv.ParseFloat(text, 64))
	case 'r':
		s.Pattern = text
	case 'u':
		s.Union = true
	case '0':
		s.Sparse = true
	case '*':
		s.Sensitive = true
	case 'p':
		s.Payload = text
	case 'S':
		s.Streaming = true
	case 'V':
		s.EventStream = true
	case 'f':
		s.Flattened = true
	case 'n':
		s.XMLName = text
	case 'x':
		s.Namespace = parseNamespace(text)
	case 'T':
		s.TimestampFormat = text
	case 'E':
		s.Error = &ErrorTraits{Code: s.Name, Status: must(strconv.Atoi(text))}
	case 'C':
		s.Error.Code = text
	case 'F':
		s.Error.ServerFault = true
	}
}

func (m *Member) setTrait(letter byte, text string) {
	switch letter {
	case '!':
		m.Required = true
	case 'l':
		m.Location = text
	case 'n':
		m.WireName = text
	case 'q':
		m.QueryName = text
	case 'x':
		m.Namespace = parseNamespace(text)
	case 'f':
		m.Flattened = true
	case 'a':
		m.XMLAttribute = true
	case 'i':
		m.IdempotencyToken = true
	case 'h':
		m.HostLabel = true
	case 'j':
		m.JSONValue = true
	}
}
