package asl

// BranchIndexes maps the name of each branch's first state to the branch's index in its
// Parallel, which is what history.Tree needs to number its branches. A nil Machine gives nil.
func (m *Machine) BranchIndexes() map[string]int {
	if m == nil {
		return nil
	}
	indexes := map[string]int{}
	for _, state := range m.States {
		for i, branch := range state.Branches {
			if branch.Start != nil { // A placeholder may stand for StartAt.
				indexes[branch.Start.Name] = i
			}
		}
	}
	return indexes
}
