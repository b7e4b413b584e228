// Package compatibility holds what released versions stored, and tests that this one opens it.
//
// Each folder in testdata was made by `make fixture NAME=FOLDER`. Once its version is released it is
// never edited or made again: if its test fails, users' ledgers would fail too. A release that
// stores anything new adds that to the story, and adds a folder.
//
//	driftledger.yaml, states, code  a made-up estate, with every key of the configuration
//	trail.json.gz                   its records, all of which the ledgers hold
//	later.json.gz                   more records, which only make sense beside what is stored
//	ledger.sqlite                   the SQLite ledger
//	table.jsonl.gz                  the DynamoDB ledger's items, as the table holds them
//	dump.jsonl.gz                   the same ledger, as `ledger export` wrote it
//	bundle.zip                      the SQLite ledger's evidence
//	audit.pub, audit.key            the key of the seals, which protects nothing
//	outputs.txtar, later.txtar      what commands must print, before and after later.json.gz
//	progress.json                   what the jobs must read back
//
// Beside the folders, secrets.* are a trail of made-up secrets, and the dump and bundle that the first release made of it.
package compatibility
