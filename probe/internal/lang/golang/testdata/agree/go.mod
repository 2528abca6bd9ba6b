module example.com/steps

go 1.16
