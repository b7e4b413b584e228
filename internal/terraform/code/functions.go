package code

import (
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"encoding/hex"
	"hash"
	"net/url"
	"path"
	"regexp"
	"strings"
	"unicode/utf8"

	yaml "github.com/zclconf/go-cty-yaml"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"
)

// functions holds Terraform's functions, but for the selectors, try, can, file and templatefile. None reads a file, the clock or chance.
var functions = map[string]function.Function{
	"abs": stdlib.AbsoluteFunc, "ceil": stdlib.CeilFunc, "floor": stdlib.FloorFunc, "log": stdlib.LogFunc,
	"max": stdlib.MaxFunc, "min": stdlib.MinFunc, "parseint": stdlib.ParseIntFunc, "pow": stdlib.PowFunc,
	"signum": stdlib.SignumFunc, "sum": pure(sum, cty.List(cty.Number)),

	"chomp": stdlib.ChompFunc, "format": stdlib.FormatFunc, "formatlist": stdlib.FormatListFunc,
	"indent": stdlib.IndentFunc, "join": stdlib.JoinFunc, "lower": stdlib.LowerFunc, "upper": stdlib.UpperFunc,
	"regex": stdlib.RegexFunc, "regexall": stdlib.RegexAllFunc, "split": stdlib.SplitFunc,
	"strrev": stdlib.ReverseFunc, "substr": stdlib.SubstrFunc, "title": stdlib.TitleFunc, "trim": stdlib.TrimFunc,
	"trimprefix": stdlib.TrimPrefixFunc, "trimsuffix": stdlib.TrimSuffixFunc, "trimspace": stdlib.TrimSpaceFunc,
	"formatdate": stdlib.FormatDateFunc, "timeadd": stdlib.TimeAddFunc,
	"startswith": textTest(strings.HasPrefix), "endswith": textTest(strings.HasSuffix), "strcontains": textTest(strings.Contains),
	"replace": pure(replace, cty.String, cty.String, cty.String), "basename": textual(path.Base), "dirname": textual(path.Dir),

	"chunklist": stdlib.ChunklistFunc, "coalescelist": stdlib.CoalesceListFunc, "compact": stdlib.CompactFunc,
	"concat": stdlib.ConcatFunc, "contains": stdlib.ContainsFunc, "distinct": stdlib.DistinctFunc,
	"flatten": stdlib.FlattenFunc, "keys": stdlib.KeysFunc, "merge": stdlib.MergeFunc, "range": stdlib.RangeFunc,
	"reverse": stdlib.ReverseListFunc, "slice": stdlib.SliceFunc, "sort": stdlib.SortFunc, "values": stdlib.ValuesFunc,
	"zipmap": stdlib.ZipmapFunc, "setproduct": stdlib.SetProductFunc, "setunion": stdlib.SetUnionFunc,
	"setintersection": stdlib.SetIntersectionFunc, "setsubtract": stdlib.SetSubtractFunc,
	"alltrue": pure(allTrue, cty.List(cty.Bool)), "anytrue": pure(anyTrue, cty.List(cty.Bool)),
	"index":     pure(indexOf, cty.DynamicPseudoType, cty.DynamicPseudoType),
	"transpose": pure(transpose, cty.Map(cty.List(cty.String))),
	"coalesce":  lenient(coalesce),

	"tobool": to(cty.Bool), "tonumber": to(cty.Number), "tostring": to(cty.String),
	"tolist": to(cty.List(cty.DynamicPseudoType)), "tomap": to(cty.Map(cty.DynamicPseudoType)), "toset": to(cty.Set(cty.DynamicPseudoType)),

	"csvdecode": stdlib.CSVDecodeFunc, "jsondecode": stdlib.JSONDecodeFunc, "jsonencode": stdlib.JSONEncodeFunc,
	"yamldecode": pure(yamlDecode, cty.String), "yamlencode": yaml.YAMLEncodeFunc,
	"base64encode": textual(func(s string) string { return base64.StdEncoding.EncodeToString([]byte(s)) }),
	"base64decode": pure(base64Decode, cty.String), "urlencode": textual(url.QueryEscape),

	"md5": digest(md5.New, hex.EncodeToString), "sha1": digest(sha1.New, hex.EncodeToString),
	"sha256": digest(sha256.New, hex.EncodeToString), "base64sha256": digest(sha256.New, base64.StdEncoding.EncodeToString),
	"sha512": digest(sha512.New, hex.EncodeToString), "base64sha512": digest(sha512.New, base64.StdEncoding.EncodeToString),

	"cidrhost": pure(cidrHost, cty.String, cty.Number), "cidrnetmask": pure(cidrNetmask, cty.String),
	"cidrsubnet": pure(cidrSubnet, cty.String, cty.Number, cty.Number), "cidrsubnets": lenient(cidrSubnets),
}

type implementation func(args []cty.Value) (cty.Value, error)

// pure makes a function whose implementation sees only arguments of the given types, wholly known and unmarked.
func pure(f implementation, types ...cty.Type) function.Function {
	spec := &function.Spec{Type: function.StaticReturnType(cty.DynamicPseudoType)}
	for _, typ := range types {
		spec.Params = append(spec.Params, function.Parameter{Type: typ})
	}
	spec.Impl = func(args []cty.Value, _ cty.Type) (cty.Value, error) {
		if !cty.TupleVal(args).IsWhollyKnown() {
			return unknown, nil
		}
		return f(args)
	}
	return function.New(spec)
}

// lenient makes a function whose implementation sees any arguments at all, as they are.
func lenient(f implementation) function.Function {
	return function.New(&function.Spec{
		VarParam: &function.Parameter{Type: cty.DynamicPseudoType, AllowNull: true, AllowUnknown: true, AllowDynamicType: true, AllowMarked: true},
		Type:     function.StaticReturnType(cty.DynamicPseudoType),
		Impl:     func(args []cty.Value, _ cty.Type) (cty.Value, error) { return f(args) },
	})
}

func to(typ cty.Type) function.Function {
	return lenient(unary(func(v cty.Value) (cty.Value, error) { return conform(v, typ) }))
}

func unary(f func(cty.Value) (cty.Value, error)) implementation {
	return func(args []cty.Value) (cty.Value, error) {
		if len(args) != 1 {
			return unknown, errArgument
		}
		return f(args[0])
	}
}

func textual(f func(string) string) function.Function {
	return pure(func(args []cty.Value) (cty.Value, error) { return cty.StringVal(f(args[0].AsString())), nil }, cty.String)
}

func textTest(f func(s, part string) bool) function.Function {
	return pure(func(args []cty.Value) (cty.Value, error) {
		return cty.BoolVal(f(args[0].AsString(), args[1].AsString())), nil
	}, cty.String, cty.String)
}

func digest(newHash func() hash.Hash, encode func([]byte) string) function.Function {
	return textual(func(s string) string {
		h := newHash()
		h.Write([]byte(s))
		return encode(h.Sum(nil))
	})
}

func base64Decode(args []cty.Value) (cty.Value, error) {
	text, err := base64.StdEncoding.DecodeString(args[0].AsString())
	if err != nil || !utf8.Valid(text) {
		return unknown, errArgument
	}
	return cty.StringVal(string(text)), nil
}

// maxYAMLSize is in bytes. With maxNesting, it bounds how deep the YAML parser can recurse.
const maxYAMLSize = 256 << 10

// yamlDecode differs from the library's function in that cty does not check the type of its result, which aliases can make huge.
func yamlDecode(args []cty.Value) (cty.Value, error) {
	text := args[0].AsString()
	if len(text) > maxYAMLSize || strings.Count(text, "[")+strings.Count(text, "{") > maxNesting {
		return unknown, nil
	}
	return yaml.Standard.Unmarshal([]byte(text), cty.DynamicPseudoType)
}

// isPattern reports whether replace takes what it looks for as a regular expression.
func isPattern(s string) bool { return len(s) > 1 && s[0] == '/' && s[len(s)-1] == '/' }

func replace(args []cty.Value) (cty.Value, error) {
	text, old, replacement := args[0].AsString(), args[1].AsString(), args[2].AsString()
	if !isPattern(old) {
		return cty.StringVal(strings.ReplaceAll(text, old, replacement)), nil
	}
	pattern, err := regexp.Compile(old[1 : len(old)-1])
	if err != nil {
		return unknown, err
	}
	return cty.StringVal(pattern.ReplaceAllString(text, replacement)), nil
}
