package code

import (
	"math/big"
	"net"
	"net/netip"

	"github.com/zclconf/go-cty/cty"
)

// network is a range of addresses. Its places are counted from its first.
type network struct{ netip.Prefix }

func parseNetwork(v cty.Value) (network, bool) {
	text, _ := asText(v)
	prefix, err := netip.ParsePrefix(text)
	return network{prefix.Masked()}, err == nil
}

// span gives how many addresses a subnet has whose prefix is longer by some bits.
func (n network) span(bits int) (*big.Int, bool) {
	free := n.Addr().BitLen() - n.Bits() - bits
	if bits < 0 || free < 0 {
		return nil, false
	}
	return new(big.Int).Lsh(big.NewInt(1), uint(free)), true
}

func (n network) at(place *big.Int) (netip.Addr, bool) {
	if size, _ := n.span(0); place.Sign() < 0 || place.Cmp(size) >= 0 {
		return netip.Addr{}, false
	}
	first := n.Addr().AsSlice()
	return netip.AddrFromSlice(new(big.Int).Add(new(big.Int).SetBytes(first), place).FillBytes(first))
}

func (n network) subnet(place *big.Int, bits int) (cty.Value, error) {
	address, ok := n.at(place)
	if !ok {
		return unknown, errArgument
	}
	return cty.StringVal(netip.PrefixFrom(address, n.Bits()+bits).String()), nil
}

func cidrHost(args []cty.Value) (cty.Value, error) {
	n, ok := parseNetwork(args[0])
	place, accuracy := args[1].AsBigFloat().Int(nil)
	if !ok || accuracy != big.Exact {
		return unknown, errArgument
	}
	if size, _ := n.span(0); place.Sign() < 0 {
		place.Add(place, size)
	}
	address, ok := n.at(place)
	if !ok {
		return unknown, errArgument
	}
	return cty.StringVal(address.String()), nil
}

func cidrNetmask(args []cty.Value) (cty.Value, error) {
	n, ok := parseNetwork(args[0])
	if !ok || !n.Addr().Is4() {
		return unknown, errArgument
	}
	return cty.StringVal(net.IP(net.CIDRMask(n.Bits(), n.Addr().BitLen())).String()), nil
}

func cidrSubnet(args []cty.Value) (cty.Value, error) {
	n, parsed := parseNetwork(args[0])
	bits, whole := wholeNumber(args[1])
	size, fits := n.span(bits)
	number, accuracy := args[2].AsBigFloat().Int(nil)
	if !parsed || !whole || !fits || accuracy != big.Exact {
		return unknown, errArgument
	}
	return n.subnet(number.Mul(number, size), bits)
}

// cidrSubnets lays subnets one after another, each at the next multiple of its own size.
func cidrSubnets(args []cty.Value) (cty.Value, error) {
	all, marks := cty.TupleVal(args).UnmarkDeep()
	if len(args) < 2 || !all.IsWhollyKnown() {
		return unknown, nil
	}
	n, parsed := parseNetwork(args[0])
	var subnets []cty.Value
	place := new(big.Int)
	for _, arg := range args[1:] {
		bits, whole := wholeNumber(arg)
		size, fits := n.span(bits)
		if !parsed || !whole || !fits || bits == 0 {
			return unknown, errArgument
		}
		gap := new(big.Int).Neg(place)
		place.Add(place, gap.Mod(gap, size))
		subnet, err := n.subnet(place, bits)
		if err != nil {
			return unknown, err
		}
		subnets = append(subnets, subnet)
		place.Add(place, size)
	}
	return cty.ListVal(subnets).WithMarks(marks), nil
}
