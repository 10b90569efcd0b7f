package inventory

import (
	"math/big"
	"slices"

	"libretto/internal/plan"
)

// A share is the part of one property's capacity that is taken. Amounts are
// exact, so that years of taking and giving back leave no remainder.
type share struct {
	plan.Slot
	Taken    *big.Rat `json:"taken"`
	Capacity float64  `json:"capacity"`
}

func (s share) amount() float64 {
	amount, _ := s.Taken.Float64()
	return amount
}

// shares are those of one node, or of one claim on it.
type shares []share

func (all shares) amounts() map[plan.Slot]float64 {
	if len(all) == 0 {
		return nil
	}
	amounts := make(map[plan.Slot]float64, len(all))
	for _, s := range all {
		amounts[s.Slot] = s.amount()
	}
	return amounts
}

func (all shares) plus(more shares) shares  { return all.combine(more, (*big.Rat).Add) }
func (all shares) minus(less shares) shares { return all.combine(less, (*big.Rat).Sub) }

// atLeast returns the larger share of each slot.
func (all shares) atLeast(other shares) shares {
	return all.combine(other, func(z, x, y *big.Rat) *big.Rat {
		if x.Cmp(y) > 0 {
			return z.Set(x)
		}
		return z.Set(y)
	})
}

func (all shares) combine(other shares, op func(z, x, y *big.Rat) *big.Rat) shares {
	result := slices.Clone(all)
	for _, s := range other {
		i := slices.IndexFunc(result, func(r share) bool { return r.Slot == s.Slot })
		if i < 0 {
			i, result = len(result), append(result, share{Slot: s.Slot, Taken: new(big.Rat), Capacity: s.Capacity})
		}
		result[i].Taken = op(new(big.Rat), result[i].Taken, s.Taken)
	}
	return slices.DeleteFunc(result, func(s share) bool { return s.Taken.Sign() == 0 })
}

// overdrawn returns a share that is beyond its capacity.
func (all shares) overdrawn() (share, bool) {
	for _, s := range all {
		if !plan.Fits(s.amount(), s.Capacity) {
			return s, true
		}
	}
	return share{}, false
}

// of returns the shares with the capacities that r has.
func (all shares) of(r *plan.Resource) shares {
	result := slices.Clone(all)
	for i, s := range result {
		result[i].Capacity, _ = plan.Amount(r.Value(s.Slot))
	}
	return result
}

// load is plan.Resource.Load, for a node of which only the shares are at hand.
func (all shares) load(slot plan.Slot) float64 {
	load := 0.0
	for _, s := range all {
		named := (slot.Capability == "" || slot.Capability == s.Capability) && (slot.Property == "" || slot.Property == s.Property)
		if named && s.Capacity > 0 {
			load = max(load, s.amount()/s.Capacity)
		}
	}
	return load
}
