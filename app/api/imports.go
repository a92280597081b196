package api

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"seckill/app/admin"
	"seckill/app/auth"
	"seckill/app/ledger"
	"seckill/app/openapi"
	"seckill/app/openapi/convert"
)

const (
	importPath     = "/v1/admin/imports"
	maxImportBytes = 8 << 20
)

// mayImport is asked before a large body is read.
func (s *server) mayImport(authorization string) bool {
	access, err := s.Auth.Operator(authorization)
	return err == nil && access == auth.Write
}

func (s *server) ImportSales(c echo.Context) error {
	var request openapi.Import
	if err := decodeBody(c, &request); err != nil {
		return err
	}
	changes := convertAll(request.Sales, convert.SaleChange)
	results, problems, err := s.Admin.ImportSales(requestContext(c), changes, request.DryRun)
	if err != nil {
		return err
	}
	return respond(c, http.StatusOK, openapi.ImportReport{
		OK:       len(problems) == 0,
		Sales:    convertAll(results, importedSaleOf),
		Problems: convertAll(problems, importProblemOf),
	})
}

func importedSaleOf(result *ledger.ImportResult) openapi.ImportedSale {
	if result.ID == 0 {
		return openapi.ImportedSale{New: true}
	}
	return openapi.ImportedSale{New: !result.Existed, ID: result.ID.String()}
}

func importProblemOf(problem *admin.ImportProblem) openapi.ImportProblem {
	return openapi.ImportProblem{Sale: problem.Sale, Field: problem.Field, Detail: problem.Reason}
}
