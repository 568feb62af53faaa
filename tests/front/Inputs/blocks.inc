      integer total
      common /grid/ a(2,2), total /other/ b
      common /grid/ mark
