package salefile

// A column has the name of the API's field that it fills.
type column string

const (
	titleColumn    column = "title"
	skuColumn      column = "sku"
	priceColumn    column = "price"
	currencyColumn column = "currency"
	stockColumn    column = "stock"
	startsColumn   column = "starts_at"
	endsColumn     column = "ends_at"

	nameColumn          column = "name"
	shopColumn          column = "shop_id"
	descriptionColumn   column = "description"
	imageColumn         column = "image_url"
	visibleColumn       column = "visible_at"
	modeColumn          column = "mode"
	maxQuantityColumn   column = "max_quantity"
	paymentWindowColumn column = "payment_window_seconds"
	offerWindowColumn   column = "offer_window_seconds"
	claimColumn         column = "required_claim"
	maxLapsesColumn     column = "max_lapses"
)

// These columns come from a shop's product list, and have no field of their own in the API.
const (
	// productColumn is the sale's title, or the item's name if another column is the title.
	productColumn column = "product"
	// handleColumn is Shopify's id of a product, which is in each of its rows.
	handleColumn column = "handle"
	// The options, such as a size and a colour, go into the item's name.
	option1Column column = "option1"
	option2Column column = "option2"
	option3Column column = "option3"
)

var (
	requiredColumns = []column{
		titleColumn, skuColumn, priceColumn, currencyColumn, stockColumn, startsColumn, endsColumn,
	}
	optionalColumns = []column{
		nameColumn, shopColumn, descriptionColumn, imageColumn, visibleColumn, modeColumn,
		maxQuantityColumn, paymentWindowColumn, offerWindowColumn, claimColumn, maxLapsesColumn,
	}
	// nameColumns are the parts of an item's name.
	nameColumns = []column{nameColumn, option1Column, option2Column, option3Column}
	// proseColumns hold words, and not a code, a number or a time.
	proseColumns = append([]column{titleColumn, descriptionColumn, claimColumn}, nameColumns...)
)
