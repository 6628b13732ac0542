package client

import (
	"context"
	"iter"
	"time"

	"acpbot/internal/api"
	"acpbot/internal/model"
)

// Approvals holds the calls about approvals and the audit log.
type Approvals struct{ fleet *Fleet }

// Approvals returns the calls about approvals.
func (f *Fleet) Approvals() Approvals { return Approvals{f} }

// List lists what waits, in one session or in all.
func (a Approvals) List(ctx context.Context, session string) (model.List[model.Approval], error) {
	return gather(ctx, a.fleet, api.ListApprovals, session, approvalAge)
}

// Get returns one approval in any state.
func (a Approvals) Get(ctx context.Context, id string) (model.Approval, error) {
	return callOn(ctx, a.fleet, approvalKind, id, api.GetApproval, api.WaitQuery{})
}

// Wait returns an approval once it is settled.
func (a Approvals) Wait(ctx context.Context, id string) (model.Approval, error) {
	return waitOn(ctx, a.fleet, approvalKind, id, api.GetApproval)
}

// Answer settles an approval.
func (a Approvals) Answer(ctx context.Context, id string, answer model.Answer) (model.Approval, error) {
	return callOn(ctx, a.fleet, approvalKind, id, api.AnswerApproval, answer)
}

// AuditLog yields decisions as they arrive, oldest first.
func (a Approvals) AuditLog(ctx context.Context, filter model.AuditFilter) iter.Seq2[model.AuditRow, error] {
	if filter.Limit == 0 {
		return stream(ctx, a.fleet, api.GetAudit, filter.Session, auditQuery(filter), auditAge)
	}
	return func(yield func(model.AuditRow, error) bool) { // which are the newest is known only once every host has answered
		rows, err := a.Audit(ctx, filter)
		if err != nil {
			yield(model.AuditRow{}, err)
		}
		for _, row := range rows {
			if !yield(row, nil) {
				return
			}
		}
	}
}

func auditAge(row model.AuditRow) time.Time { return row.Time }

func auditQuery(filter model.AuditFilter) func(session string) api.AuditQuery {
	return func(session string) api.AuditQuery {
		filter.Session = session
		return api.AuditQuery(filter)
	}
}

// Audit lists decisions, oldest first.
func (a Approvals) Audit(ctx context.Context, filter model.AuditFilter) (model.List[model.AuditRow], error) {
	rows, err := gatherWith(ctx, a.fleet, api.GetAudit, filter.Session, auditQuery(filter), auditAge)
	if filter.Limit > 0 {
		rows = rows[max(0, len(rows)-filter.Limit):]
	}
	return rows, err
}
