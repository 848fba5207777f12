package server

import (
	"maps"
	"slices"
	"strings"
	"unicode"
)

const maxTags = 50

type tags map[string]string

type tag struct {
	Key   string
	Value string
}

// add sets all of the tags on the resource, or none.
func (t tags) add(arn string, added []tag) error {
	all := maps.Clone(t)
	for _, tag := range added {
		if tag.Key == "" || strings.HasPrefix(tag.Key, "aws:") || strings.ContainsFunc(tag.Key+tag.Value, forbiddenInTag) {
			return invalid("Invalid tag '%s': a key must not be missing or begin with aws:, and a tag holds only letters, digits, white space and _ . : / = + - @", tag.Key)
		}
		all[tag.Key] = tag.Value
	}
	if len(all) > maxTags {
		r := refuse("TooManyTags", "A resource can have at most %d tags: '%s'", maxTags, arn)
		r.more = object{"resourceName": arn}
		return r
	}
	maps.Copy(t, all)
	return nil
}

func forbiddenInTag(r rune) bool {
	return !unicode.In(r, unicode.Letter, unicode.Number, unicode.White_Space) && !strings.ContainsRune("_.:/=+-@", r)
}

func (s *Server) findTags(arn string) (tags, error) {
	if _, err := s.parseARN(arn, machineKind, activityKind); err != nil {
		return nil, err
	}
	if m := s.machines[arn]; m != nil {
		return m.tags, nil
	}
	if a := s.activities[arn]; a != nil {
		return a.tags, nil
	}
	return nil, notFound(arn)
}

type resourceInput struct {
	ResourceArn string
}

type tagInput struct {
	resourceInput
	Tags []tag
}

func (s *Server) tagResource(_ caller, in *tagInput) (object, error) {
	t, err := s.findTags(in.ResourceArn)
	if err != nil {
		return nil, err
	}
	return object{}, t.add(in.ResourceArn, in.Tags)
}

type untagInput struct {
	resourceInput
	TagKeys []string
}

func (s *Server) untagResource(_ caller, in *untagInput) (object, error) {
	t, err := s.findTags(in.ResourceArn)
	for _, key := range in.TagKeys {
		delete(t, key)
	}
	return object{}, err
}

func (s *Server) listTags(_ caller, in *resourceInput) (object, error) {
	t, err := s.findTags(in.ResourceArn)
	listed := make([]object, 0, len(t))
	for _, key := range slices.Sorted(maps.Keys(t)) {
		listed = append(listed, object{"key": key, "value": t[key]})
	}
	return object{"tags": listed}, err
}
