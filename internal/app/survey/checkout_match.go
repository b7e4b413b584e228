package survey

import (
	"path"
	"slices"
	"strings"
)

// codeOf finds a state's code: by a backend's key, else by a Terragrunt unit's path, else by the state's addresses.
// Where two folders fit equally well it gives "", because the wrong code is worse than none.
func (c checkout) codeOf(st *state) string {
	for _, fit := range []func(*codeFolder, *state) int{byBackend, c.byUnit, byAddresses} {
		var best []*codeFolder
		var bestRank []int
		for _, f := range c {
			score := fit(f, st)
			if score == 0 {
				continue
			}
			rank := []int{score, sharedSteps(f.path, st.path)}
			switch order := slices.Compare(rank, bestRank); {
			case order > 0:
				best, bestRank = []*codeFolder{f}, rank
			case order == 0:
				best = append(best, f)
			}
		}
		if len(best) == 1 {
			return best[0].path
		}
	}
	return ""
}

// byBackend scores the longest of a folder's keys that a state's path ends with. A local copy of a bucket fits by key alone.
func byBackend(f *codeFolder, st *state) int {
	if len(f.blocks) > 0 && st.path == path.Join(f.path, "terraform"+stateEnding) {
		return len(st.path)
	}
	best := 0
	for _, key := range f.backends {
		if rest, inS3 := strings.CutPrefix(key, "s3://"); inS3 && !strings.Contains(st.path, "://") {
			_, key, _ = strings.Cut(rest, "/")
		}
		// Many states may end in one short key, such as terraform.tfstate.
		if st.path == key || endsWith(st.path, key) && (len(st.blocks) == 0 || sharedBlocks(f, st) > 0) {
			best = max(best, len(key))
		}
	}
	return best
}

// byUnit scores a unit whose state would be at this path under the usual key, which is its path below the file that it includes.
func (c checkout) byUnit(f *codeFolder, st *state) int {
	if !f.unit || f.path == f.top {
		return 0
	}
	above := c[path.Dir(f.path)]
	for !above.included && above.path != above.top {
		above = c[path.Dir(above.path)]
	}
	key := strings.TrimPrefix(f.path, above.path+"/")
	if endsWith(path.Dir(st.path), key) || endsWith(strings.TrimSuffix(st.path, stateEnding), key) {
		return len(key)
	}
	return 0
}

// byAddresses scores, out of 100, how alike a root module's blocks are to a state's. It must have most of the state's,
// and not keep its own state somewhere else.
func byAddresses(f *codeFolder, st *state) int {
	shared := sharedBlocks(f, st)
	if shared == 0 || 5*shared < 4*len(st.blocks) || f.called || len(f.backends) > 0 {
		return 0
	}
	return 100 * shared / (len(st.blocks) + len(f.blocks) - shared)
}

func sharedBlocks(f *codeFolder, st *state) int {
	shared := 0
	for block := range st.blocks {
		if f.blocks[block] {
			shared++
		}
	}
	return shared
}

func endsWith(location, steps string) bool {
	return location == steps || strings.HasSuffix(location, "/"+steps)
}

// sharedSteps counts the steps of a folder's path that a state's has too.
func sharedSteps(folder, location string) int {
	steps := strings.Split(strings.TrimSuffix(location, stateEnding), "/")
	return len(slices.DeleteFunc(strings.Split(folder, "/"), func(step string) bool { return !slices.Contains(steps, step) }))
}
