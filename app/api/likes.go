package api

import (
	"net/http"

	"github.com/labstack/echo/v4"

	"seckill/app/openapi"
)

func (s *server) LikeSale(c echo.Context, id string) error   { return s.setLiked(c, id, true) }
func (s *server) UnlikeSale(c echo.Context, id string) error { return s.setLiked(c, id, false) }

func (s *server) setLiked(c echo.Context, id string, liked bool) error {
	shopper, err := s.authenticateReaction(c)
	if err != nil {
		return err
	}
	found, err := s.findVisibleSale(c, id, shopper.Source)
	if err != nil {
		return err
	}
	likes, err := s.Audience.Like(requestContext(c), shopper, found, liked)
	if err != nil {
		return err
	}
	return respond(c, http.StatusOK, openapi.Liking{Liked: liked, Likes: likes})
}

func (s *server) GetLiking(c echo.Context, id string) error {
	visitor, err := s.authenticateIfSignedIn(c)
	if err != nil {
		return err
	}
	if visitor.ID != "" && !s.limits.reactions.Allow(visitor.Shopper, s.Now()) {
		return errReactionRate
	}
	found, err := s.findVisibleSale(c, id, visitor.Source)
	if err != nil {
		return err
	}
	liked, likes, err := s.Audience.Likes(requestContext(c), visitor.Shopper, found)
	if err != nil {
		return err
	}
	return respond(c, http.StatusOK, openapi.Liking{Liked: liked, Likes: likes})
}
