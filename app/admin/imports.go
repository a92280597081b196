package admin

import (
	"context"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"seckill/app/ledger"
	"seckill/app/platform"
	"seckill/app/sale"
)

const (
	importGatesAtOnce  = 4
	importGatesTimeout = 10 * time.Second
)

// An ImportProblem is one reason why nothing was imported.
type ImportProblem struct {
	// Sale is an index into the list of changes.
	Sale int
	// Field and Reason together make a sentence.
	Field, Reason string
}

// ImportSales creates the sales that no earlier import has created. It returns a result for each sale. If there are
// problems, it returns those instead, and stores nothing. A dry run differs only in that it never stores.
func (s *Service) ImportSales(
	ctx context.Context, changes []sale.Change, dryRun bool,
) ([]ledger.ImportResult, []ImportProblem, error) {
	if err := checkImportSize(changes); err != nil {
		return nil, nil, err
	}
	drafts := s.draftImport(changes)
	results, err := s.ledger.ImportSales(ctx, drafts.sales, dryRun || len(drafts.problems) > 0)
	if err != nil {
		return nil, nil, err
	}
	for i, result := range results {
		drafts.checkResult(drafts.indexes[i], result)
	}
	if len(drafts.problems) > 0 {
		slices.SortStableFunc(drafts.problems, func(a, b ImportProblem) int { return a.Sale - b.Sale })
		return nil, drafts.problems, nil
	}
	if !dryRun {
		s.openImported(ctx, drafts.sales, results)
	}
	return results, nil, nil
}

func checkImportSize(changes []sale.Change) error {
	items := 0
	for i := range changes {
		items += len(changes[i].Items)
	}
	if len(changes) == 0 || len(changes) > sale.MaxImportSales || items > sale.MaxImportItems {
		return sale.Invalid("sales", fmt.Sprintf("must hold 1 to %d sales, with at most %d items in all",
			sale.MaxImportSales, sale.MaxImportItems))
	}
	return nil
}

// importDrafts has the valid sales of an import, and the problems with the others.
type importDrafts struct {
	sales []sale.Import
	// indexes says where each sale is in the list of changes.
	indexes  []int
	problems []ImportProblem
}

func (s *Service) draftImport(changes []sale.Change) *importDrafts {
	drafts := &importDrafts{}
	now := s.env.Now()
	seen := map[string]bool{}
	for i, change := range changes {
		draft, faults := sale.NewImport(change, now, s.env.Random)
		switch {
		case len(faults) > 0:
			for _, fault := range faults {
				drafts.addProblem(i, fault.Field, fault.Reason())
			}
		case seen[draft.Key]:
			drafts.addProblem(i, "title", "appears twice with the same shop and starts_at")
		default:
			seen[draft.Key] = true
			drafts.sales = append(drafts.sales, draft)
			drafts.indexes = append(drafts.indexes, i)
		}
	}
	return drafts
}

func (d *importDrafts) addProblem(index int, field, reason string) {
	d.problems = append(d.problems, ImportProblem{Sale: index, Field: field, Reason: reason})
}

func (d *importDrafts) checkResult(index int, result ledger.ImportResult) {
	if result.UnknownShop {
		d.addProblem(index, "shop_id", "is not the id of a shop")
	}
	if result.Differs {
		d.addProblem(index, "title", fmt.Sprintf("names %s, which was imported with other content; an import never "+
			"changes a sale, so take its rows out of the file and use `seckill sale update`", result.ID))
	}
}

// openImported opens the gates of the new sales that start soon, the earliest first. The sales exist whether or not
// this succeeds, so after a failure it leaves the rest to the reconciler.
func (s *Service) openImported(ctx context.Context, sales []sale.Import, results []ledger.ImportResult) {
	var near []*sale.Sale
	for i, result := range results {
		if result.Existed {
			continue
		}
		defer s.catalog.ForgetSale(result.ID)
		sales[i].ID = result.ID
		if sales[i].NeedsGate(s.env.Now()) {
			near = append(near, &sales[i].Sale)
		}
	}
	slices.SortStableFunc(near, func(a, b *sale.Sale) int { return a.StartsAt.Compare(b.StartsAt) })

	ctx, cancel := s.env.WithTimeout(context.WithoutCancel(ctx), importGatesTimeout)
	defer cancel()
	gates, ctx := errgroup.WithContext(ctx)
	gates.SetLimit(importGatesAtOnce)
	for _, imported := range near {
		gates.Go(s.env.Metrics.Guarded("import", func() error {
			ctx, cancel := s.env.WithTimeout(ctx, platform.ReadTimeout)
			defer cancel()
			return s.reconciler.EnsureGate(ctx, imported.ID)
		}))
	}
	if err := gates.Wait(); err != nil {
		s.env.Log.Warn("an imported sale is not ready yet", "error", err)
	}
}
