package loops

func scalar(x, y *[4]float32, trips int)

func packed(x, y *[4]float32, trips int)
