package document

import (
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/lockstep-sfn/lockstep/internal/value"
	"go.yaml.in/yaml/v4"
)

// Values do not carry positions, because most files have no problem to show. The first time
// that a position is asked for, the file is gone through again to build a tree of places.

// place is where a value starts, with the places of what it holds. There is one for each
// value in the file, so it is kept small, and offsets are 32 bits as files are under 2 GiB.
type place struct {
	offset   int32
	isList   bool
	children []member
	extra    *placeExtra
}

// placeExtra holds what only a few places need.
type placeExtra struct {
	scalar  *yaml.Node     // of a YAML scalar
	aligned []int32        // of a string: the offset in the file of each of its bytes
	index   map[string]int // of an object: where each name is in children
}

// member is an item of a list, or a member of an object.
type member struct {
	name      string // "" in a list
	keyOffset int32  // In a list, this is the item's own offset.
	*place
}

func (p *place) extras() *placeExtra {
	if p.extra == nil {
		p.extra = new(placeExtra)
	}
	return p.extra
}

// child returns an item by its decimal index, or a member by its name. Of members with one name the last wins.
func (p *place) child(step string) (member, bool) {
	if p.isList {
		i, err := strconv.Atoi(step)
		if err != nil || i < 0 || i >= len(p.children) {
			return member{}, false
		}
		return p.children[i], true
	}
	extra := p.extras()
	if extra.index == nil {
		extra.index = make(map[string]int, len(p.children))
		for i, m := range p.children {
			extra.index[m.name] = i
		}
	}
	i, ok := extra.index[step]
	if !ok {
		return member{}, false
	}
	return p.children[i], true
}

// Locate returns the position of the value at p, or of the nearest one above it that exists.
func (d *Document) Locate(p Path) Position { return d.At(d.Offset(p, false)) }

// LocateKey is Locate for the name of the member at p.
func (d *Document) LocateKey(p Path) Position { return d.At(d.Offset(p, true)) }

// Offset is Locate or LocateKey as an index into Text.
func (d *Document) Offset(p Path, atKey bool) int {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	m, found := d.find(p)
	if atKey || !found {
		return int(m.keyOffset)
	}
	return int(m.offset)
}

// LocateInString returns the position of a byte of the string at p, seeing
// through the file's quotes, escapes and indentation.
func (d *Document) LocateInString(p Path, index int) Position {
	return d.At(d.offsetInString(p, index))
}

func (d *Document) offsetInString(p Path, index int) int {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	m, _ := d.find(p)
	extra := m.extras()
	if text, ok := value.AsString(d.Get(p)); ok && extra.aligned == nil {
		extra.aligned = align(d.Text, m.place, text)
	}
	if len(extra.aligned) == 0 {
		return int(m.offset)
	}
	return int(extra.aligned[min(index, len(extra.aligned)-1)])
}

// Get returns the value at p, or nil.
func (d *Document) Get(p Path) value.Value {
	v := d.Value
	for _, step := range p {
		array, ok := v.(*value.Array)
		if i, err := strconv.Atoi(step); ok && err == nil && i >= 0 && i < array.Len() {
			v = array.Items()[i]
		} else {
			v = value.Field(v, step)
		}
	}
	return v
}

// find returns the member at p, or else the nearest one above it and false.
func (d *Document) find(p Path) (m member, found bool) {
	if d.root == nil && d.yaml != nil {
		d.root = d.yamlPlace(d.yaml, map[*yaml.Node]*place{})
	} else if d.root == nil {
		d.root = d.jsonPlace(newTokenReader(d.Text))
	}
	m = member{keyOffset: d.root.offset, place: d.root}
	for _, step := range p {
		next, ok := m.child(step)
		if !ok {
			return m, false
		}
		m = next
	}
	return m, true
}

// newTokenReader accepts all the JSON that value.Parse does.
func newTokenReader(text string) *jsontext.Decoder {
	return jsontext.NewDecoder(strings.NewReader(text), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
}

// jsonPlace reads one value. If the text is not JSON, it returns the places that it has found so far.
func (d *Document) jsonPlace(decoder *jsontext.Decoder) *place {
	nextOffset := func() int32 {
		return int32(len(d.Text) - len(strings.TrimLeft(d.Text[decoder.InputOffset():], " \t\r\n,:")))
	}
	p := &place{offset: nextOffset()}
	token, _ := decoder.ReadToken() // After an error the token has no kind, and PeekKind ends each loop.
	kind := token.Kind()
	if kind != '{' && kind != '[' {
		return p
	}
	p.isList = kind == '['
	for !strings.ContainsRune("}]\x00", rune(decoder.PeekKind())) {
		m := member{keyOffset: nextOffset()}
		if !p.isList {
			key, err := decoder.ReadToken()
			if err != nil {
				break
			}
			m.name = key.String()
		}
		before := decoder.InputOffset()
		m.place = d.jsonPlace(decoder)
		p.children = append(p.children, m)
		if decoder.InputOffset() == before {
			break
		}
	}
	_, _ = decoder.ReadToken() // This is the closing bracket.
	return p
}

// yamlPlace mirrors how yamlReader turns nodes into values.
func (d *Document) yamlPlace(n *yaml.Node, anchored map[*yaml.Node]*place) *place {
	n = unalias(n)
	if p := anchored[n]; p != nil {
		return p
	}
	p := &place{offset: int32(d.offsetOf(n.Line, n.Column)), isList: n.Kind == yaml.SequenceNode}
	switch n.Kind {
	case yaml.SequenceNode:
		for _, item := range n.Content {
			child := d.yamlPlace(item, anchored)
			p.children = append(p.children, member{keyOffset: child.offset, place: child})
		}
	case yaml.MappingNode:
		p.children = d.yamlMembers(n, anchored)
	default:
		p.extras().scalar = n
	}
	if name := longForm(n); name != "" { // !Ref X is read as {"Ref": X}.
		p = &place{offset: p.offset, children: []member{{name, p.offset, p}}}
	}
	if n.Anchor != "" {
		anchored[n] = p
	}
	return p
}

// yamlMembers returns a mapping's members, ordered so that the last with each name is the one
// that counts: those that are written win over merged ones, and an earlier merge over a later.
func (d *Document) yamlMembers(n *yaml.Node, anchored map[*yaml.Node]*place) []member {
	var merged, written []member
	isMerged := map[string]bool{}
	for i := 0; i < len(n.Content); i += 2 {
		key, child := n.Content[i], n.Content[i+1]
		if !isMerge(key) {
			written = append(written, member{unalias(key).Value, int32(d.offsetOf(key.Line, key.Column)), d.yamlPlace(child, anchored)})
			continue
		}
		for _, source := range mergeSources(child) {
			for _, m := range slices.Backward(d.yamlPlace(source, anchored).children) {
				if !isMerged[m.name] {
					isMerged[m.name] = true
					merged = append(merged, m)
				}
			}
		}
	}
	return append(merged, written...)
}
