package api

// These helpers describe a shape as a few changes to one from a model.

import (
	"fmt"
	"slices"
)

// change alters a structure that edit has copied.
type change func(*Shape)

// edit returns a copy of a structure with changes made to its own members.
func edit(s *Shape, changes ...change) *Shape {
	copied := *s
	copied.Members = make([]*Member, len(s.Members))
	for i, member := range s.Members {
		copied.Members[i] = new(*member)
	}
	for _, change := range changes {
		change(&copied)
	}
	return &copied
}

// object returns a new structure.
func object(name string, changes ...change) *Shape { return edit(structure(name), changes...) }

// setShape adds a member, or gives an existing one another shape.
func setShape(key string, shape *Shape) change {
	return func(s *Shape) {
		if member := s.Member(key); member != nil {
			member.Shape = shape
		} else {
			s.Members = append(s.Members, &Member{Name: key, Key: key, Shape: shape})
		}
	}
}

// within makes changes to the structure that a member is.
func within(key string, changes ...change) change {
	return func(s *Shape) { setShape(key, edit(s.mustHave(key).Shape, changes...))(s) }
}

// add appends a copy of another structure's member.
func add(member *Member) change {
	return func(s *Shape) { s.Members = append(s.Members, new(*member)) }
}

func set(key string, t Type) change { return setShape(key, newShape(t)) }

// texts adds members that are strings.
func texts(keys ...string) change {
	return func(s *Shape) {
		for _, key := range keys {
			set(key, String)(s)
		}
	}
}

func require(keys ...string) change {
	return func(s *Shape) {
		for _, key := range keys {
			s.mustHave(key).Required = true
		}
	}
}

func drop(keys ...string) change {
	return func(s *Shape) {
		for _, key := range keys {
			member := s.mustHave(key)
			s.Members = slices.DeleteFunc(s.Members, func(m *Member) bool { return m == member })
		}
	}
}

// single replaces a list with one item of it, under another key.
func single(listKey, key string) change {
	return func(s *Shape) {
		member := s.mustHave(listKey)
		member.Name, member.Key, member.Shape = key, key, member.Shape.Element.Shape
	}
}

// rename gives a member another key. Its name on the wire stays.
func rename(from, to string) change { return func(s *Shape) { s.mustHave(from).Key = to } }

// mustHave panics when the table of optimised integrations names a member that
// the models do not have. A test finds every integration, so that cannot ship.
func (s *Shape) mustHave(key string) *Member {
	member := s.Member(key)
	if member == nil {
		panic(fmt.Sprintf("%s has no member %s", s.Name, key))
	}
	return member
}

func container(t Type, element *Shape) *Shape {
	s := newShape(t)
	s.Element = &Member{Name: "member", Key: "member", Shape: element}
	if t == Map {
		s.Element.Name, s.Element.Key = "value", "value"
		s.MapKey = &Member{Name: "key", Key: "key", Shape: newShape(String)}
	}
	return s
}

func enum(choices ...string) *Shape {
	s := newShape(String)
	s.Enum = choices
	return s
}
