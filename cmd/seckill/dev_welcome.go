package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"text/template"
	"time"

	"seckill/app"
	"seckill/app/auth"
	"seckill/app/dev/servers"
	"seckill/app/openapi"
	"seckill/app/sale"
)

//nolint:lll // A shell command must stay on one line, so that it can be pasted.
const welcomeText = `
seckill is running. Ctrl-C stops it.

  Storefront   {{.URL}}   (sign in with any mobile number, such as +86 138 0013 8000; its code is printed here)
  Console      {{.URL}}/admin   (with the admin key below)
  API          {{.URL}}   (reference: {{.URL}}/openapi.yaml)
  Metrics      http://{{.OpsAddr}}/metrics
  RabbitMQ UI  http://{{.RabbitMQAddr}}   (user {{.User}}, password {{.Password}})
  Admin key    {{.AdminKey}}

Order from the demo sale, start the checkout, pay, and see the order paid:

  TOKEN={{.Token}}
  curl {{.URL}}/v1/sales/{{.Sale}}
  ORDER=$(curl -s -X POST -H "Authorization: Bearer $TOKEN" {{.URL}}/v1/sales/{{.Sale}}/orders | grep -o 'ord_[0-9A-Z]*')
  curl -X POST -H "Authorization: Bearer $TOKEN" {{.URL}}/v1/orders/$ORDER/pay
  {{.PayStep}}
  curl -H "Authorization: Bearer $TOKEN" {{.URL}}/v1/orders/$ORDER

Or play a crowd of 100,000:

  {{.Program}} rehearse

`

var welcomeTemplate = template.Must(template.New("welcome").Parse(welcomeText))

// welcome opens a demo sale, saves the profile so that other commands can find the service, and prints what to try.
func welcome(
	ctx context.Context, stack *servers.Stack, profile *servers.Profile, config *app.Config, sandboxed bool,
) error {
	var err error
	if profile.DemoSale, err = openDemoSale(ctx, profile); err != nil {
		return fmt.Errorf("open the demo sale: %w", err)
	}
	if err := profile.Save(stack.Dir); err != nil {
		return err
	}
	// Each start gets a new shopper, because the last one may have bought in the demo sale already.
	now := time.Now()
	token := auth.ShopperSigner(profile.JWTSecret).Token(fmt.Sprint("demo-", now.Unix()), now.AddDate(0, 1, 0))
	paying := "# now pay at the checkout_url"
	if sandboxed {
		paying = "curl -X POST " + config.CheckoutURL + "/$ORDER"
	}
	var text strings.Builder
	err = welcomeTemplate.Execute(&text, map[string]string{
		"URL":          profile.URL,
		"OpsAddr":      clientAddr(config.OpsListen),
		"RabbitMQAddr": stack.ManagementAddr,
		"User":         servers.User,
		"Password":     profile.Password,
		"AdminKey":     profile.AdminKey,
		"Token":        token,
		"Sale":         profile.DemoSale,
		"PayStep":      paying,
		"Program":      os.Args[0],
	})
	fmt.Print(text.String()) // One write keeps the message apart from the service's log lines.
	return err
}

func openDemoSale(ctx context.Context, profile *servers.Profile) (string, error) {
	client, err := openapi.NewAdminClient(profile.URL, profile.AdminKey)
	if err != nil {
		return "", err
	}
	if profile.DemoSale != "" {
		demo, err := openapi.Decode[openapi.Sale](client.AdminGetSale(ctx, profile.DemoSale))
		if err == nil && demo.State == sale.Open && len(demo.Items) == 1 {
			// Redis has restarted, so the sale's gate is closed. Rebuild it, so that the printed commands work at once.
			_, err = openapi.Decode[openapi.Audit](client.RepairSale(ctx, demo.ID))
			return demo.ID, err
		}
	}
	shop, err := openapi.Decode[openapi.Shop](client.CreateShop(ctx, openapi.ShopChange{Name: new("Demo shop")}))
	// If the shop is left from an earlier run, the new sale goes without one.
	problem, refused := errors.AsType[*openapi.Problem](err)
	shopExists := refused && problem.Code == sale.CodeNameInUse
	if err != nil && !shopExists {
		return "", err
	}
	now := time.Now()
	demo, err := openapi.Decode[openapi.Sale](client.CreateSale(ctx, &openapi.CreateSaleParams{}, openapi.NewSale{
		ShopID:      &shop.ID,
		Description: new("A hundred pairs, and no money moves: the checkout is a sandbox."),
		Title:       new("Demo drop"),
		Currency:    new("CNY"),
		StartsAt:    &now,
		EndsAt:      new(now.AddDate(1, 0, 0)),
		MaxQuantity: new(int64(2)),
		Items: []openapi.ItemChange{
			{SKU: "42", Name: new("Size 42"), Price: new(int64(79900)), Stock: new(int64(100))},
		},
	}))
	return demo.ID, err
}
