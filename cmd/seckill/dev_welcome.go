package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"seckill/app"
	"seckill/app/auth"
	"seckill/app/dev/servers"
	"seckill/app/openapi"
	"seckill/app/sale"
)

const welcomeText = `
seckill is running. Ctrl-C stops it.

  Storefront   %[1]s   (sign in with any mobile number, such as +86 138 0013 8000; its code is printed here)
  Console      %[1]s/admin   (with the admin key below)
  API          %[1]s   (reference: %[1]s/openapi.yaml)
  Metrics      http://%[2]s/metrics
  RabbitMQ UI  http://%[3]s   (user %[4]s, password %[5]s)
  Admin key    %[6]s

Order from the demo sale, start the checkout, pay, and see the order paid:

  TOKEN=%[7]s
  curl %[1]s/v1/sales/%[8]s
  ORDER=$(curl -s -X POST -H "Authorization: Bearer $TOKEN" %[1]s/v1/sales/%[8]s/orders | grep -o 'ord_[0-9A-Z]*')
  curl -X POST -H "Authorization: Bearer $TOKEN" %[1]s/v1/orders/$ORDER/pay
  %[9]s
  curl -H "Authorization: Bearer $TOKEN" %[1]s/v1/orders/$ORDER

Or play a crowd of 100,000:

  %[10]s rehearse

`

// welcome makes sure of an open demo sale, lets the other commands find the service, and says what to try.
func welcome(ctx context.Context, stack *servers.Stack, profile *servers.Profile, config *app.Config, sandboxed bool) (err error) {
	if profile.DemoSale, err = openDemoSale(ctx, profile); err != nil {
		return fmt.Errorf("open the demo sale: %w", err)
	}
	if err := profile.Save(stack.Dir); err != nil {
		return err
	}
	// A new shopper at each start, who has not bought in the demo sale yet.
	now := time.Now()
	token := auth.ShopperSigner(profile.JWTSecret).Token(fmt.Sprint("demo-", now.Unix()), now.AddDate(0, 1, 0))
	paying := "# now pay at the checkout_url"
	if sandboxed {
		paying = "curl -X POST " + config.CheckoutURL + "/$ORDER"
	}
	fmt.Printf(welcomeText, profile.URL, dialable(config.OpsListen), stack.ManagementAddr, servers.User, profile.Password,
		profile.AdminKey, token, profile.DemoSale, paying, os.Args[0])
	return nil
}

func openDemoSale(ctx context.Context, profile *servers.Profile) (string, error) {
	client, err := openapi.NewAdminClient(profile.URL, profile.AdminKey)
	if err != nil {
		return "", err
	}
	if profile.DemoSale != "" {
		demo, err := openapi.Answer[openapi.Sale](client.AdminGetSale(ctx, profile.DemoSale))
		if err == nil && demo.State == sale.Open && len(demo.Items) == 1 {
			// Redis has restarted, so its gate is closed. The printed lines must work at once.
			_, err = openapi.Answer[openapi.Audit](client.RepairSale(ctx, demo.ID))
			return demo.ID, err
		}
	}
	shop, err := openapi.Answer[openapi.Shop](client.CreateShop(ctx, openapi.ShopChange{Name: new("Demo shop")}))
	if refusal, ok := errors.AsType[*openapi.Problem](err); err != nil && (!ok || refusal.Code != sale.CodeNameInUse) {
		return "", err
	}
	now := time.Now()
	demo, err := openapi.Answer[openapi.Sale](client.CreateSale(ctx, &openapi.CreateSaleParams{}, openapi.NewSale{
		ShopID: &shop.ID, Description: new("A hundred pairs, and no money moves: the checkout is a sandbox."),
		Title: new("Demo drop"), Currency: new("CNY"), StartsAt: &now, EndsAt: new(now.AddDate(1, 0, 0)), MaxQuantity: new(int64(2)),
		Items: []openapi.ItemChange{{SKU: "42", Name: new("Size 42"), Price: new(int64(79900)), Stock: new(int64(100))}},
	}))
	return demo.ID, err
}
