package store

import _ "embed"

// Phrases is what most bodies say. Stores prime their compressors with it, as a body is too short to repeat much of itself.
//
// It is part of the format: a packed body cannot be read without the very same bytes.
//
//go:embed phrases.txt
var Phrases string
