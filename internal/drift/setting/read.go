package setting

// Source is the attributes of one instance, as a state, a plan or the evaluated code has them.
type Source struct {
	Type string
	// JSON is an object, in which a block is a list of objects.
	JSON string
	// Hidden lists the paths whose values are sensitive or not known, dotted and without list indexes.
	// A map's key counts as a name: "tags.team". The empty path is the whole instance.
	Hidden []string
}

// Values holds an instance's settings by path. It leaves out those that are Absent, and has Unknown
// at a path under which nothing can be told.
type Values map[string]Value

// Read gives the settings of an instance.
func Read(s Source) Values { return Values{} }

// Get gives the value that an instance of a type has for a setting. It is Unknown if the instance does not hold it.
func (v Values) Get(typ, path string) Value { return v[path] }

// Holder says how an instance of a type holds a setting, given its values.
func (v Values) Holder(typ, path string) (Holding, bool) { return Holding{}, false }

// Holding is how an instance holds a setting.
type Holding struct {
	// Argument is the one that the setting is or lies in. It is empty if the setting is the instance
	// itself, as a route is its aws_route.
	Argument string
	// Exclusive means that the instance lists all the parts that there may be, though each may have an instance too.
	Exclusive bool
}

// Key gives the path of one part of an attribute: "tags[team]".
func Key(attribute, key string) string { return attribute + "[" + key + "]" }

// Under reports whether a setting is the one at a path, or lies inside it.
func Under(setting, path string) bool {
	return len(setting) >= len(path) && setting[:len(path)] == path &&
		(len(setting) == len(path) || setting[len(path)] == '.' || setting[len(path)] == '[')
}
