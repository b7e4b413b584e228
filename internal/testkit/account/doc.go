// Package account simulates an AWS account and its Terraform, as an oracle for how findings close.
// It holds the true live values, the code and the state, emits the records, state versions and plans
// that a real account would, and judges the findings that are made of them. It imports nothing of
// the product.
//
// A history is one resource's story. [Size] of them share an account, and so its applies and plans.
//
// # Method
//
// A setting is in line when its live value is what the code wants or, where the code leaves it to
// AWS, what the pipeline left. While an apply makes its calls, the value that the code wanted just
// before counts too. A setting under ignore_changes opens no finding, and so keeps none open.
//
//  1. No false close. When a finding is reconciled other than by hand, each setting that its changes
//     touched, or that the plan which opened it showed, is in line at its closed_at. A plan shows
//     nothing of a resource that is made later under another id, whose drift is a finding of its own.
//     And at the end, a resource with drift that a record or a plan showed has a finding that is not
//     reconciled, unless a person closed it and no later plan would undo the drift.
//  2. Every order of the same facts gives the same findings. A decision is taken at its own time in
//     every order, after the facts that came before it and bear on its resource. Other facts, and
//     all repeats, may come at any later time. A plan that is refused, as one is before any version
//     of its state, is offered again after each version.
//  3. A finding that is not reconciled at the end, when its whole resource is in line, is counted as
//     repaired but open. That is no fault. Those with a plan after the repair are counted apart.
//
// The first check excuses only what no evidence could tell:
//
//   - An edit left no record, no plan has offered to undo it, and the value last seen is the wanted one.
//   - The code does not speak of the setting, and its value came from an edit with no record, which
//     state may have absorbed. A record from before a late start is no record.
//   - Before a late start's first state version: the value is the one that this version's code wants,
//     or the resource is one that no version read holds.
package account
