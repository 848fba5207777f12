// Package outputs links a definition to its deployed state machine, through the
// file that `cdk deploy --outputs-file` writes.
package outputs

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lockstep-sfn/lockstep/internal/aws/arn"
	"github.com/lockstep-sfn/lockstep/internal/document"
)

// usualName is the file that Nearest looks for.
const usualName = "outputs.json"

// Nearest returns the outputs.json in the working folder or above it, within the project.
func Nearest() (string, error) {
	dir, err := os.Getwd()
	if err != nil {
		return "", err
	}
	has := func(name string) bool {
		_, err := os.Stat(filepath.Join(dir, name))
		return err == nil
	}
	for !has(usualName) {
		if slices.ContainsFunc([]string{"cdk.json", ".git"}, has) || filepath.Dir(dir) == dir {
			return "", fmt.Errorf("there is no %[1]s in this folder or the project's above it: run `cdk deploy --outputs-file %[1]s`", usualName)
		}
		dir = filepath.Dir(dir)
	}
	return filepath.Join(dir, usualName), nil
}

// ARN reads the ARN of the machine of that name from an outputs file.
func ARN(file, name string) (string, error) {
	doc, err := document.Read(file)
	if err != nil {
		return "", err
	}
	root, key, found := doc.Walk(), Key(name), ""
	var keys []string
	for _, stack := range root.Members() {
		for candidate, output := range stack.Members() {
			keys = append(keys, candidate)
			if candidate != key {
				continue
			}
			if found != "" && found != output.Text() {
				output.RefuseKey(fmt.Sprintf("more than one stack has the output %q", key), "write the outputs of one stack to a file of their own")
			}
			found = output.Text()
			parsed, _ := arn.Parse(found)
			if kind, _, _ := parsed.Split(); kind != "stateMachine" {
				output.Refuse(fmt.Sprintf("the output %q is not a state machine's ARN", key), "")
			}
		}
	}
	if root.Err() == nil && found == "" {
		suggestion := "the outputs are: " + strings.Join(keys, ", ")
		if len(keys) == 0 {
			suggestion = "the file has no outputs at all"
		}
		return "", document.Problem{
			Position:   document.Position{File: file},
			Message:    fmt.Sprintf("no stack has the output %q, for the machine %q", key, name),
			Suggestion: suggestion,
		}
	}
	return found, root.Err()
}
