//go:build !integration

package faults_test

const usualChanges = 400
