c$acc end data
