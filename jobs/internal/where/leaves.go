package where

import (
	"errors"
	"fmt"
	"math/big"
	"slices"

	"github.com/expr-lang/expr/ast"
	"github.com/kballard/go-shellquote"

	"mrw/jobs/schema"
)

type column struct {
	schema.Column
	index int
}

var errNeedsVM = errors.New("the leaf is not one of the common ones")

func (r Resolve) column(tree ast.Node) (c column, err error) {
	n, ok := tree.(*ast.IdentifierNode)
	if !ok {
		return c, errNeedsVM
	}
	c.Name = n.Value
	c.index, c.Type, err = r(n.Value)
	return c, err
}

// mismatch adds the types of the columns to an error.
func mismatch(err error, columns ...column) error {
	for _, c := range columns {
		err = fmt.Errorf("%w; the column %q is of type %v", err, c.Name, c.Type)
	}
	return fmt.Errorf("%w (--column-type %s sets another)", err, shellquote.Join(columns[0].Name+"=TYPE"))
}

// leaf returns errNeedsVM unless the tree is one of the common leaves.
func (r Resolve) leaf(tree ast.Node, wanted bool) (node, error) {
	n, isBinary := tree.(*ast.BinaryNode)
	if !isBinary {
		n = &ast.BinaryNode{Operator: "==", Left: tree, Right: &ast.BoolNode{Value: true}}
	}
	left, right := n.Left, n.Right
	accepted, isComparison := comparisons[n.Operator]
	if _, isColumn := left.(*ast.IdentifierNode); isComparison && !isColumn {
		left, right, accepted = right, left, accepted.mirrored()
	}
	if !wanted {
		accepted = accepted.others()
	}
	c, err := r.column(left)
	switch list, isList := right.(*ast.ArrayNode); {
	case err != nil:
		return nil, err
	case n.Operator == "in" && isList:
		return c.inList(list.Nodes, wanted)
	case !isComparison:
		return nil, errNeedsVM
	case isNil(right) && (accepted == equal || accepted == equal.others()):
		return &nullTest{c.index, accepted == equal}, nil
	}
	if other, err := r.column(right); err == nil {
		return c.compareWithColumn(other, accepted)
	} else if !errors.Is(err, errNeedsVM) {
		return nil, err
	}
	return c.compareWithLiteral(right, accepted)
}

func isNil(tree ast.Node) bool {
	_, ok := tree.(*ast.NilNode)
	return ok
}

func (c column) compareWithLiteral(literal ast.Node, accepted orders) (node, error) {
	leaf, t := &comparison{index: c.index, accepted: accepted, isFloat: c.Type.Kind == schema.Float}, &c.Type
	number, isNumber := numberIn(literal)
	text, isText := literal.(*ast.StringNode)
	truth, isBool := literal.(*ast.BoolNode)
	var err error
	switch {
	case !isNumber && !isText && !isBool || t.Kind == schema.JSON:
		return nil, errNeedsVM
	case isBool && t.Kind == schema.Bool:
		leaf.point = pointAt(schema.BoolValue(truth.Value), 0)
	case isNumber && t.Kind == schema.String:
		return &byValue{[]column{c}, textAsNumber(c, number, accepted)}, nil
	case isNumber && t.IsNumber():
		leaf.point = pointIn(t, number)
	case isText && (t.Kind == schema.String || t.Kind == schema.Bytes):
		leaf.point = pointAt(schema.TextValue(text.Value), 0)
	case isText && t.Kind == schema.UUID:
		leaf.point.value, err = t.Parse(text.Value)
	case isText && (t.IsNumber() || isTime(t)):
		if number, err = parseAs(t, text.Value); err == nil {
			leaf.point = pointIn(t, number)
		}
	default:
		err = schema.ErrMisfit
	}
	switch {
	case err == nil:
		return leaf, nil
	case isNumber:
		return nil, mismatch(fmt.Errorf("%s cannot be compared with a number", c.Name), c)
	}
	return nil, mismatch(fmt.Errorf("%s cannot be compared with %v", c.Name, literal), c)
}

func (c column) inList(literals []ast.Node, wanted bool) (node, error) {
	accepted := equal
	if !wanted {
		accepted = equal.others()
	}
	set, each, isSet := &membership{index: c.index, wanted: wanted}, &junction{decisive: wanted}, true
	for _, literal := range literals {
		leaf, err := c.compareWithLiteral(literal, accepted)
		if err != nil {
			return nil, err
		}
		each.nodes = append(each.nodes, leaf)
		if compared, ok := leaf.(*comparison); !ok {
			isSet = false
		} else if compared.point.offset == 0 {
			set.values = append(set.values, compared.point.value)
		}
	}
	if !isSet {
		return each, nil
	}
	slices.SortFunc(set.values, schema.Compare)
	set.each = each
	return set, nil
}

func (c column) compareWithColumn(other column, accepted orders) (node, error) {
	a, b := &c.Type, &other.Type
	order := schema.Compare
	switch {
	case a.IsExact() && b.IsExact(), isTime(a) && isTime(b) && (a.Kind == schema.Time) == (b.Kind == schema.Time):
		order = scaledOrder(new(big.Rat).Quo(unitOf(a), unitOf(b)))
	case !a.Equal(*b) || a.Kind >= schema.JSON:
		return nil, errNeedsVM
	}
	return &byValue{[]column{c, other}, func(row schema.Row) (bool, error) {
		x, y := row[c.index], row[other.index]
		return !x.IsNull() && !y.IsNull() && accepted.has(order(x, y)), nil
	}}, nil
}
