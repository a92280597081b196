package api

import (
	"net/http"
	"net/url"

	"github.com/labstack/echo/v4"
	"github.com/valyala/fasthttp"

	"seckill/app/admin"
	"seckill/app/auth"
	"seckill/app/ledger"
	"seckill/app/openapi"
	"seckill/app/openapi/convert"
)

const maxImportBytes = 8 << 20

func (s *server) ImportSales(c echo.Context) error {
	var request openapi.Import
	if err := decodeBody(c, &request); err != nil {
		return err
	}
	outcomes, problems, err := s.Admin.ImportSales(requestContext(c), each(request.Sales, convert.SaleChange), request.DryRun)
	if err != nil {
		return err
	}
	return answer(c, http.StatusOK, openapi.ImportReport{
		OK: len(problems) == 0,
		Sales: each(outcomes, func(outcome *ledger.ImportResult) openapi.ImportedSale {
			if outcome.ID == 0 {
				return openapi.ImportedSale{New: true}
			}
			return openapi.ImportedSale{New: !outcome.Existed, ID: outcome.ID.String()}
		}),
		Problems: each(problems, func(problem *admin.ImportProblem) openapi.ImportProblem {
			return openapi.ImportProblem{Sale: problem.Sale, Field: problem.Field, Detail: problem.Reason}
		}),
	})
}

// admitImports raises the body limit once the header has shown the admin key, so a stranger cannot make us buffer megabytes.
func admitImports(verifier *auth.Verifier) bodyLimit {
	return func(header *fasthttp.RequestHeader) int {
		if mayNeedMore(header) && isImport(header) {
			if access, _ := verifier.Operator(string(header.Peek(echo.HeaderAuthorization))); access == auth.Write {
				return maxImportBytes
			}
		}
		return maxBodyBytes
	}
}

func mayNeedMore(header *fasthttp.RequestHeader) bool {
	const unknown = -1
	return header.ContentLength() > maxBodyBytes || header.ContentLength() == unknown
}

func isImport(header *fasthttp.RequestHeader) bool {
	var target url.URL
	return header.IsPost() && parseTarget(string(header.RequestURI()), &target) == nil && target.Path == "/v1/admin/imports"
}
