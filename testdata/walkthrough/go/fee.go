package parcel

// Fee returns the price of a parcel, in cents.
func Fee(grams int) int {
	if grams > 1000 {
		return 700
	}
	return 400
}
