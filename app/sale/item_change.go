package sale

import (
	"cmp"
	"fmt"
)

// An ItemChange edits the item with its SKU, or adds one.
type ItemChange struct {
	SKU   string
	Name  *string
	Price *int64
	Stock *int64
}

func (s *Sale) applyItems(changes []ItemChange) error {
	seen := map[string]bool{}
	for i, change := range changes {
		prefix := itemFieldPrefix(i)
		if seen[change.SKU] {
			return Invalid(prefix+"sku", "appears twice")
		}
		seen[change.SKU] = true
		if err := s.applyItem(prefix, change); err != nil {
			return err
		}
	}
	if len(s.Items) == 0 {
		return Invalid("items", "must hold at least one item")
	}
	for _, item := range s.Items {
		if item.Price > MaxAmount/s.MaxQuantity {
			const reason = "of item %q times max_quantity is more than the largest amount, %d"
			return Invalid("price", fmt.Sprintf(reason, item.SKU, MaxAmount))
		}
	}
	return nil
}

// itemFieldPrefix goes before the name of an item's field in an error.
func itemFieldPrefix(index int) string { return fmt.Sprintf("items[%d].", index) }

func (s *Sale) applyItem(prefix string, change ItemChange) error {
	if s.Item(change.SKU) == nil {
		if err := s.checkNewItem(prefix, change); err != nil {
			return err
		}
		s.Items = append(s.Items, Item{SKU: change.SKU})
	}
	item := s.Item(change.SKU)
	setIfGiven(&item.Name, change.Name)
	setIfGiven(&item.Price, change.Price)
	setIfGiven(&item.Stock, change.Stock)
	return item.validate(prefix)
}

func (s *Sale) checkNewItem(prefix string, change ItemChange) error {
	err := cmp.Or(
		s.checkNewSKU(prefix+"sku", change.SKU),
		checkPresent(prefix+"price", change.Price),
		checkPresent(prefix+"stock", change.Stock),
	)
	if err != nil {
		return err
	}
	if len(s.Items) == MaxItems {
		return Invalid("items", fmt.Sprintf("may hold at most %d items", MaxItems))
	}
	return nil
}

func (i Item) validate(prefix string) error {
	err := cmp.Or(
		checkRange(prefix+"price", i.Price, 0, MaxAmount),
		checkRange(prefix+"stock", i.Stock, 0, maxStock),
	)
	if err != nil {
		return err
	}
	if i.Stock < i.Used {
		return StockInUse(i.SKU, i.Used)
	}
	if i.Name != "" {
		return checkLabel(prefix+"name", i.Name, maxNameBytes)
	}
	return nil
}
